#include <gmock/gmock.h>

#include "fixtures/inputs/sparsity.hpp"
#include "src/base/input_error.hpp"
#include "src/problems/defect.hpp"
#include "src/problems/draw.hpp"
#include "suites/libraries/cusparse/problems/arguments.hpp"

namespace cuconform::cusparse {
namespace {

TEST(CusparseProblem, IsRefusedWhereTheManualForbidsIt) {
  const std::vector<std::pair<std::string, std::string>> refused = {
      {"SpMV m=4 k=4 op_a=C", "only a complex matrix"},
      {"SpMV m=4 k=4 format=bsr op_a=T", "BSR cannot be transposed"},
      {"SpMV m=4 k=4 block=4", "only BSR has blocks"},
      {"SpMV m=4 k=4 condition=twice", "deterministic"},
      {"SpMV m=4 k=4 type=i8_to_i32 alpha=0.5", "integers"},
      {"SpMV m=1024 k=1024 pattern=even row_length=1024 copies=2048", "32-bit index"},
      {"SpMM m=4 n=4 k=4 alg=4", "no such algorithm"},
      {"SpMM m=4 n=4 k=4 alg=3 op_a=T", "CSR_ALG3"},
      {"SpMM m=4 n=9 k=4 order_b=row ldb=8", "ldb"},
      {"SpMM m=2147483647 n=2147483647 k=1", "larger than any memory"},
      {"SDDMM m=4 n=4 k=4 format=bsr block=3", "power of two"},
      {"SpSV m=4 stored=strict", "unit diagonal"},
      {"SpSM m=4 n=4 in_place=yes order_b=row", "in place"},
  };
  for (const auto& each : refused) {
    EXPECT_THAT([&] { Problem::parse("cusparse." + each.first); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(each.second)))
        << each.first;
  }
}

TEST(CusparseProblem, StoresEachOperandAsItsFormatAndOperationSay) {
  const Arguments call(Problem::parse("cusparse.SpMM format=csc op_a=T op_b=T order_b=row m=3 n=5 k=7"));
  EXPECT_EQ(call.sparse.rows(), 7);
  EXPECT_EQ(call.sparse.sparsity.lines, 3);
  EXPECT_EQ(call.dense.front().stored_rows(), 5);
  EXPECT_EQ(call.dense.front().row_step(), 1);
  EXPECT_EQ(call.dense.front().column_step(), 7);
  const Arguments blocked(Problem::parse("cusparse.SpMV format=bsr block=4 m=3 k=7 copies=10"));
  EXPECT_EQ(blocked.dense.front().rows, 28);
  EXPECT_EQ(blocked.dense.back().rows, 120);
}

// Whether 32-bit indices suffice, and the memory that is asked for, rest on that figure.
TEST(CusparseProblem, NeverHasMoreEntriesThanItsEstimate) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100; ++i) {
    const Problem problem = draw_problem(operation_named(i % 2 == 0 ? "cusparse.SpMV" : "cusparse.SpSV"), random, 64);
    const Sparse sparse = Arguments(problem).sparse;
    ASSERT_LE(make_pattern(sparse.sparsity).count(), sparse.most_indices()) << problem.text();
  }
}

TEST(CusparseProblem, IsExcusedAStrayWriteOnlyWhereCSharesAWordWithItsNeighbour) {
  const Defect& row = defect_named("cusparse-spmm-writes-beside-16-bit-output");
  const Problem whole_words = Problem::parse("cusparse.SpMM type=f16 alg=2 m=3 n=4 k=5");
  for (const char* change : {"offset_c=1", "n=3", "ldc=4", "m=4 ldc=5", "order_c=row ldc=5", "n=1 batch=2 ldc=4"})
    EXPECT_TRUE(row.is_triggered_by(whole_words.with(change))) << change;
  for (const char* change : {"", "offset_c=2", "m=4 ldc=6", "order_c=row ldc=6", "type=f32 offset_c=1", "n=1 ldc=4"})
    EXPECT_FALSE(row.is_triggered_by(whole_words.with(change))) << change;
}

}  // namespace
}  // namespace cuconform::cusparse
