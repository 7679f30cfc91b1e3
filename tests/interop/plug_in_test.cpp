// The verdict on a leak, and the account of a failed link.

#include <gmock/gmock.h>

#include "fixtures/harness/workshop.hpp"
#include "fixtures/inputs/random.hpp"
#include "fixtures/verify/leaks.hpp"

namespace cuconform::test {
namespace {

using testing::HasSubstr;

constexpr int64_t kPage = 2 << 20;

// 50 rounds, in which another program takes or returns memory four times.
std::vector<int64_t> readings(uint64_t seed, int64_t lost_each_round) {
  Random random(seed);
  std::vector<int64_t> free(51);
  for (size_t round = 0; round < free.size(); ++round)
    free[round] = (40'000 * kPage - round * lost_each_round) / kPage * kPage;
  for (int change = 0; change < 4; ++change) {
    const int64_t bytes = random.integer(-1000, 1000) * kPage;
    for (size_t round = random.integer(1, 50); round < free.size(); ++round) free[round] += bytes;
  }
  return free;
}

TEST(Leaks, AreToldFromAnotherProgramsUse) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    EXPECT_MATCH(loses_no_memory(readings(seed, 0), false));
    EXPECT_FALSE(loses_no_memory(readings(seed, kPage / 4), false));
    EXPECT_MATCH(loses_no_memory(readings(seed, kPage / 8), true));
    EXPECT_FALSE(loses_no_memory(readings(seed, kPage), true));
  }
  EXPECT_FALSE(loses_no_memory({kPage, kPage}, false));
}

std::string account_of(const std::string& output) {
  return describe_failure("g++", {ProcessResult::End::kExited, 1, output});
}

TEST(FailedLink, NamesItsCause) {
  const std::string end = "collect2: error: ld returned 1 exit status\n";
  EXPECT_THAT(account_of("/usr/bin/ld: a.o: relocation R_X86_64_PC32 against symbol `x' can not be used when making a "
                         "shared object; recompile with -fPIC\n/usr/bin/ld: final link failed: bad value\n" +
                         end),
              HasSubstr("recompile with -fPIC"));
  const std::string unresolved = account_of("a.cpp:(.text+0x5): undefined reference to `cudaMalloc'\n" + end);
  EXPECT_THAT(unresolved, HasSubstr("undefined reference to `cudaMalloc'"));
  EXPECT_THAT(unresolved, HasSubstr("-lcudart"));
}

}  // namespace
}  // namespace cuconform::test
