#include "fixtures/inputs/stretch.hpp"

#include <gtest/gtest.h>

#include "fixtures/inputs/random.hpp"
#include "fixtures/reference/convolution.hpp"
#include "fixtures/verify/copies.hpp"

namespace cuconform {
namespace {

Values written_out(Values values, const Stretch& stretch) {
  const Values period(values.begin() + stretch.period, values.begin() + 2 * stretch.period);
  for (int64_t i = 0; i < stretch.repeats; ++i)
    values.insert(values.begin() + 2 * stretch.period, period.begin(), period.end());
  return values;
}

Values convolved(const Values& signal, const Matrix& filter, reference::Extent extent) {
  return reference::conv2({Type::kF32, static_cast<int64_t>(signal.size()), 1, signal}, filter, extent).values;
}

TEST(Stretch, LetsTheSmallReferenceStandForTheLargeOne) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int64_t length = random.integer(20, 300);
    const Stretch stretch = Stretch::within(length, 2 * random.integer(2, 9) + 1);
    const Values small = stretch.made_periodic(random.values(Type::kF32, stretch.unstretched(length)), 1);
    if (stretch.repeats == 0) continue;
    const Values large = written_out(small, stretch);
    ASSERT_EQ(static_cast<int64_t>(large.size()), length);
    const Matrix filter = {Type::kF32, 5, 1, random.values(Type::kF32, 5)};
    for (const auto extent : {reference::Extent::kFull, reference::Extent::kSame, reference::Extent::kValid}) {
      ASSERT_EQ(convolved(large, filter, extent), written_out(convolved(small, filter, extent), stretch));
    }
  }
}

TEST(Stretch, OneWrongBitInAnyCopyIsFound) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<char> original(random.integer(1, 5000));
    for (char& byte : original) byte = static_cast<char>(random.next());
    const int64_t count = random.integer(1, 500);
    std::vector<char> copies;
    for (int64_t copy = 0; copy < count; ++copy) copies.insert(copies.end(), original.begin(), original.end());
    ASSERT_EQ(differing_copy(original, copies.data(), count), std::nullopt);
    const int64_t place = random.integer(0, copies.size() - 1);
    copies[place] ^= 1 << random.integer(0, 6);
    ASSERT_EQ(differing_copy(original, copies.data(), count), place / static_cast<int64_t>(original.size()));
  }
}

}  // namespace
}  // namespace cuconform
