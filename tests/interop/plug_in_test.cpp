// The verdict on a leak, and the account of a failed link.

#include <gmock/gmock.h>

#include "fixtures/harness/workshop.hpp"
#include "fixtures/inputs/random.hpp"
#include "fixtures/verify/leaks.hpp"

namespace cuconform::test {
namespace {

using testing::HasSubstr;

constexpr int64_t kPage = 2 << 20;

// 50 rounds, in which another program takes or returns memory so many times.
std::vector<int64_t> readings(uint64_t seed, int64_t lost_each_round, int changes) {
  Random random(seed);
  std::vector<int64_t> free(51);
  for (size_t round = 0; round < free.size(); ++round)
    free[round] = (40'000 * kPage - round * lost_each_round) / kPage * kPage;
  for (int change = 0; change < changes; ++change) {
    const int64_t bytes = random.integer(-1000, 1000) * kPage;
    for (size_t round = random.integer(1, 50); round < free.size(); ++round) free[round] += bytes;
  }
  return free;
}

TEST(Leaks, ShowOnAnIdleGpu) {
  EXPECT_EQ(judge_leak(readings(0, kPage / 4, 0), false), Leak::kSteady);
  EXPECT_EQ(judge_leak(readings(0, 2 * kPage, 0), true), Leak::kSteady);
  EXPECT_EQ(judge_leak(readings(0, kPage / 8, 0), true), Leak::kNone);
  EXPECT_NE(judge_leak({kPage, kPage}, false), Leak::kNone);
}

TEST(Leaks, AreNeitherHiddenNorFeignedByAnotherProgram) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(judge_leak(readings(seed, 0, seed % 5), false), Leak::kNone);
    EXPECT_NE(judge_leak(readings(seed, kPage / 4, seed), false), Leak::kNone);
  }
  EXPECT_EQ(judge_leak(readings(1, 0, 100), false), Leak::kHiddenByOthers);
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
