#include "suites/stress/known_answers.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures/inputs/random.hpp"

namespace cuconform::known_answers {
namespace {

std::vector<BlockAnswers> right_blocks(const BlockAnswers& right) {
  std::vector<BlockAnswers> blocks(12, right);
  for (size_t i = 0; i < blocks.size(); ++i) blocks[i].multiprocessor = i % 6, blocks[i].has_tensor_cores = 1;
  return blocks;
}

TEST(KnownAnswers, AnyWrongBitNamesItsMultiprocessor) {
  const BlockAnswers right = expected(1);
  std::set<uint32_t> seen;
  EXPECT_THAT(errors(right_blocks(right), right, seen), testing::IsEmpty());
  EXPECT_EQ(seen.size(), 6U);
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<BlockAnswers> blocks = right_blocks(right);
    BlockAnswers& block = blocks[random.integer(0, 11)];
    block.digests[trial % kUnits][random.integer(0, kThreads - 1)] ^= 1U << random.integer(0, 31);
    EXPECT_THAT(errors(blocks, right, seen),
                testing::ElementsAre(testing::StartsWith(
                    fmt::format("Multiprocessor {} gave wrong answers: 1 in ", block.multiprocessor))));
  }
}

TEST(KnownAnswers, DifferForEachSeedSoThatNoStaleOnePasses) {
  const BlockAnswers one = expected(1);
  const BlockAnswers other = expected(2);
  for (int unit = 0; unit < kUnits; ++unit) {
    for (int thread = 0; thread < kThreads; ++thread) ASSERT_NE(one.digests[unit][thread], other.digests[unit][thread]);
  }
}

TEST(KnownAnswers, ReadEveryWordOfSharedMemory) {
  std::set<int> places;
  for (int i = 0; i < kSharedWords; ++i) places.insert(shared_place(i % kThreads, i / kThreads));
  EXPECT_EQ(static_cast<int>(places.size()), kSharedWords);
}

}  // namespace
}  // namespace cuconform::known_answers
