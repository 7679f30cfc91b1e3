// A case for each listed defect of cuBLAS, in the order of src/problems/defects.json.

#include "src/problems/defect.hpp"
#include "suites/libraries/cublas/rows.hpp"

namespace cuconform::blas {
namespace {

constexpr const char* kGroup = "libraries.cublas.defects";

struct Row {
  const char* variant;
  const char* type;
  Shape shape;
  bool may_end_the_process = false;  // or lose the context
};

// With a leading dimension of 33554496, 72 lines span more than 2^31 elements.
// clang-format off
const Row kRows[] = {
    {"gemm", "f32", {"past_2_to_21", 2, (1 << 21) + 8, 2, "op_a=N data=integers"}},
    {"GemmStridedBatchedEx", "f16", {"of_65537", 3, 2, 3, "op_a=N batch=65537 data=integers"}},
    {"gemm", "c32", {"one_row", 1, 33, 17}},
    {"LtMatmul", "f32", {"row_major", 16, 24, 40, "op_a=N order=row"}},
    {"LtMatmul", "f16", {"bias_on_many_columns", 2, 262'144, 2, "op_a=N data=integers epilogue=bias"}},
    {"LtMatmul", "i8_to_i32", {"padded", 48, 32, 64, "", kPadded}},
    {"gemm", "f32", {"one_long_row", 1, 1 << 22, 1, "op_a=N data=integers"}},
    {"GemmStridedBatchedEx", "f16", {"odd_stride", 64, 64, 64, "op_a=N batch=3 stride_a=4097 stride_b=4097 stride_c=4097"}, true},
    {"gemv", "f32", {"very_tall", 1 << 20, 2, 0, "op_a=N"}},
    {"syrk", "f64", {"spanning_2_to_31", 72, 72, 8, "op_a=N ldc=33554496"}, true},
    {"LtMatmul", "f32", {"bias_on_one_column", 64, 1, 32, "epilogue=bias"}},
    {"LtMatmul", "f16", {"bias_gradient_split_4", 64, 64, 256, "op_a=N op_b=T epilogue=bias_gradient_b split_k=4"}},
    {"LtMatmul", "f16", {"bias_gradient_of_one_term", 64, 64, 1, "op_a=N op_b=T epilogue=bias_gradient_b"}},
    {"trsmBatched", "f32", {"many_right_sides", 2, 524'281, 0, "op_a=N"}},
    {"LtMatmul", "f16", {"of_3_own_biases", 64, 32, 32, "op_a=T batch=3 epilogue=relu_bias"}},
    {"LtMatmul", "e4m3_to_bf16", {"gelu_in_place", 64, 32, 32, "alpha=1 beta=1 placement=in_place epilogue=gelu_bias"}},
    {"gemm", "f32", {"alpha_0_device_scalars", 33, 17, 9, "alpha=0 pointer_mode=device data=nan"}},
    {"trmm", "f32", {"alpha_0_over_nan", 17, 9, 5, "alpha=0 data=nan"}},
    {"trsm", "f64", {"alpha_0_over_nan", 17, 9, 5, "alpha=0 data=nan"}},
    {"LtMatmul", "f32", {"of_2_out_of_place", 32, 32, 32, "op_a=N batch=2 placement=out_of_place"}, true},
    {"GemmEx", "f16", {"no_terms", 64, 64, 0, "op_a=N"}, true},
    {"LtMatmul", "e5m2_e4m3_to_f16", {"row_major", 64, 32, 48, "order=row"}},
    {"LtMatmul", "i8", {"split_4", 64, 64, 1024, "split_k=4"}},
    {"LtMatmul", "f16", {"lines_2_gib_apart", 8, 64, 128, "op_a=T lda=1073741888 data=integers"}, true},
    {"LtMatmul", "f16", {"spanning_2_to_31", 72, 1, 64, "op_a=T lda=33554496 data=integers"}, true},
    {"trmm", "c64", {"", 130, 70, 0}},
    {"LtMatmul", "f16", {"split_16", 256, 256, 4104, "op_a=T beta=0 data=integers split_k=16"}},
    {"syrkx", "f32", {"beta_0", 256, 256, 64, "beta=0"}},
    {"LtMatmul", "i8_to_i32", {"", 256, 256, 256}},
    {"LtMatmul", "i8_to_i32", {"many_columns", 16, 65'552, 16}},
    {"gemm", "f32", {"one_long_column", 3'145'728, 1, 2, "op_a=T data=integers"}},
    {"GemmEx", "f16", {"one_column", 4096, 1, 64}},
    {"gemv", "f32", {"outputs_far_apart", 64, 136, 0, "op_a=T incy=33554432"}, true},
    {"LtMatmul", "f16", {"heuristic", 512, 512, 64, "op_a=T data=integers"}, true},
    {"GemmEx", "f16", {"added_in_place", 128, 224, 256, "op_a=T op_b=T alpha=1 beta=1"}},
};
// clang-format on

const CaseTable kCases([] {
  for (const Row& row : kRows) {
    add_row(kGroup, row.variant, row.type, row.shape, row.may_end_the_process ? Traits().isolated() : Traits());
  }
  const auto example = [](const std::string& id) { return defect_named("cublas-" + id).example; };
  add_problem(kGroup, "trsmBatched_c32_with_own_workspace", example("trsm-batched-keeps-workspace"),
              Traits().isolated());
  add_problem(kGroup, "gemmBatched_c32_no_terms_in_a_graph", example("batched-gemm-of-no-terms-in-graph"));
});

}  // namespace
}  // namespace cuconform::blas
