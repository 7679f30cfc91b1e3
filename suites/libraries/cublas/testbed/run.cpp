#include "suites/libraries/cublas/testbed/run.hpp"

#include <algorithm>
#include <cmath>

#include "fixtures/gpu/device.hpp"
#include "fixtures/gpu/stream_gate.hpp"
#include "src/base/lists.hpp"
#include "src/base/text.hpp"
#include "suites/libraries/cublas/problems/hard_data.hpp"

namespace cuconform::blas {
namespace {

std::vector<std::string> needs_of(const Problem& problem, const Arguments& x) {
  std::vector<std::string> needs;
  if (x.precision.need != nullptr) needs.emplace_back(x.precision.need);
  if (x.api == "64") needs.emplace_back("cublas-64-bit");
  if (x.routine.is_gemv() && x.routine.takes("batch")) needs.emplace_back("cublas-batched-gemv");
  if (x.scales == "tensor_and_c") needs.emplace_back("cublaslt-scale-of-c");
  if (x.scales == "vectors" || starts_with(x.scales, "blocks")) needs.emplace_back("cublaslt-scale-modes");
  if (x.routine.is_fused()) {
    needs.emplace_back("cublaslt-aux");
  } else if (x.has_bias_gradient()) {
    needs.emplace_back("cublaslt-bias-gradient");
  } else if (x.epilogue != "none") {
    needs.emplace_back(x.epilogue == "gelu_bias" ? "cublaslt-gelu" : "cublaslt-bias-and-relu");
  }
  if (x.adds_bias() && x.batch > 1 && !x.routine.is_fused()) needs.emplace_back("cublaslt-batched-bias");
  if (has_subnormals(x)) needs.emplace_back("cublas-subnormals");
  append(needs, needs_of_calling(problem, x.workspace_bytes > 0));
  return needs;
}

double device_bytes(const Arguments& x) {
  const auto bytes = [](const Array& array) { return array.span() * element_bytes(array.type); };
  const int copies_of_c = x.routine.is_fused() ? 3 : (x.routine.is_lt() ? 2 : 1);
  return (x.late_input ? 2 : 1) * bytes(x.a) + bytes(x.b) + copies_of_c * bytes(x.c) + bytes(x.bias) +
         x.workspace_bytes;
}

// The host holds each value as a double, a few times over, and all of a symmetric or triangular matrix.
double host_bytes(const Arguments& whole, const Arguments& period) {
  constexpr double kBytesAValue = 24;
  constexpr double kBytesAStructuredValue = 64;
  double bytes = 0;
  for (const Array* array : period.arrays()) bytes += kBytesAValue * array->count();
  if (!whole.routine.is_general() && !whole.routine.is_banded()) {
    bytes += kBytesAStructuredValue * whole.order() * whole.order() * period.batch;
  }
  if (starts_with(whole.epilogue, "relu_aux")) bytes += kBytesAValue * whole.c.count() / 8;
  return bytes * traits(whole.type()).components;
}

// Only a watchdog minds a long launch.
double longest_launch(const Arguments& x) {
  constexpr double kFewEnoughForAnyGpu = 1e9;
  const double operations = 2 * x.multiply_adds();
  if (operations < kFewEnoughForAnyGpu || device_attribute(cudaDevAttrKernelExecTimeout) == 0) return 0;
  return operations / operations_for_one_launch(x.precision.accumulator);
}

Demands demands(const Problem& problem) { return demands_of_several(problem, 1); }

Match check_call(const Run& run) {
  const Routine& routine = run.whole.routine;
  if (routine.level == 1) return check_vector_routine(run);
  return routine.family == Family::kGemm ? check_gemm(run) : check_structured_routine(run);
}

// False in a survey that has no more to learn from the problem.
bool run_alone(const Problem& problem, Random& random, Observation& seen) {
  const Run run(problem, random, seen);
  if (run.whole.routine.is_lt()) return try_lt_algorithms(run);
  if (!is_wanted(run)) return false;
  seen.attempt(problem, [&] {
    if (run.whole.api == "Lt" || run.whole.workspace_bytes == 0) return check_call(run);
    const OwnWorkspace workspace(run.call());
    const Match match = check_call(run);
    return match & workspace.was_used_rightly();
  });
  return true;
}

// A deep random product keeps too few terms to show one that is lost, so it is made on integers too.
void run_once(const Problem& problem, Random& random, Observation& seen) {
  if (!run_alone(problem, random, seen)) return;
  const Arguments x(problem);
  if (!is_thinned(x) || seen.time_calls || seen.context_is_lost || !seen.lacks.empty()) return;
  // GELU and the bias gradients are not exact on integers.
  const bool is_inexact = x.epilogue == "gelu_bias" || x.has_bias_gradient();
  if (!is_inexact) run_alone(on_integers(problem, x), random, seen);
}

Names operations() {
  Names names;
  for (const Routine& routine : routines()) names.push_back("cublas." + routine.name);
  return names;
}

const Testbed kTestbed(operations(), demands, run_once);

}  // namespace

Demands demands_of_several(const Problem& problem, int64_t count) {
  constexpr double kOnAnyMachine = 256 << 20;
  const Arguments x(problem);
  const double on_device = count * device_bytes(x);
  const double on_host = count * host_bytes(x, Arguments(period_of(problem)));
  Demands result = {needs_of(problem, x)};
  if (std::max(on_device, on_host) > kOnAnyMachine) result.device_bytes = std::clamp(on_device, 1.0, 0x1p60);
  if (on_host > kOnAnyMachine) result.host_bytes = std::min(on_host, 0x1p60);
  result.longest_launch = count * longest_launch(x);
  return result;
}

Problem on_integers(const Problem& problem, const Arguments& x) {
  const auto like = [](Scalar value, int64_t otherwise) {
    return value == 0.0 || value == 1.0 ? static_cast<int64_t>(value.real()) : otherwise;
  };
  const Problem real = problem.has("alpha_i") ? problem.with("alpha_i=0 beta_i=0") : problem;
  const Problem scaled = real.with("alpha", like(x.alpha, -1)).with("beta", like(x.beta, 2));
  const bool sums_stay_wide = x.api != "Lt" && x.precision.has_narrow_output() && !x.asks_for_default_math();
  return scaled.with("data", sums_stay_wide ? "wide_integers" : "integers");
}

bool is_thinned(const Arguments& x) {
  return x.routine.family == Family::kGemm && x.data == "random" && !x.is_exact() && x.k > kMostRandomTerms;
}

Matrix Run::hardened(Matrix drawn, const Array& array, int64_t member) const {
  if (!has_hard_data(whole)) return drawn;
  const Hardening harden(period, array);
  return rounded(Matrix::from(drawn.type, drawn.rows, drawn.columns,
                              [&](int64_t i, int64_t j) { return harden(drawn(i, j), i, j, member); }));
}

void Run::submit(const Call& call, const Operand& input, const std::function<void()>& enqueue) const {
  if (seen.time_calls || !whole.late_input) return seen.call(call.stream, enqueue);
  enqueue_behind_late_input(call.stream, input.data(), input.layout().span() * element_bytes(input.shape().type),
                            enqueue);
}

void Run::submit(const Call& call, const Operand& input) const {
  submit(call, input, [&] { invoke(call); });
}

Expected sum_bound_in(const Arguments& x, reference::Sums sums, Type output, bool reduced_in_output_type) {
  const Precision& precision = x.precision;
  Arithmetic arithmetic = {precision.accumulator, output};
  if (precision.converted != precision.a) arithmetic.conversion_roundoff = unit_roundoff(precision.converted);
  if (reduced_in_output_type) arithmetic.conversion_roundoff += unit_roundoff(output);
  if (precision.is_8_bit()) arithmetic.accumulator_roundoff = kFp8AccumulatorRoundoff;
  if (!has_hard_data(x)) return sum_bound(std::move(sums), arithmetic);
  const double underflow = has_subnormals(x) ? magnitude_of_underflow(x) : 0;
  for (double& magnitude : sums.magnitudes) magnitude += underflow;
  Expected expected = sum_bound(std::move(sums), arithmetic);
  const double room_for_flushing = has_subnormals(x) ? smallest_normal(precision.accumulator) : 0;
  for (size_t i = 0; i < expected.values.size(); ++i)
    expected.tolerances[i] = std::isfinite(expected.values[i]) ? expected.tolerances[i] - room_for_flushing : 0;
  return expected;
}

Expected with_room_for_rounding(Expected sums, const Values& added, Type output) {
  for (size_t i = 0; i < sums.tolerances.size(); ++i) {
    const double product = std::abs(sums.values[i] - added[i]);
    if (std::isfinite(product))
      sums.tolerances[i] += unit_roundoff(output) * std::max(product, smallest_normal(output));
  }
  return sums;
}

void mark_as_rounded_twice(Match& product) {
  for (Fault& fault : product.faults) fault.symptom.detail = "rounded-twice";
  product << "; the product was rounded to the output's type before C was added";
}

Expected exactly_rounded(Values sums, Type output) {
  for (double& value : sums) value = round_to(output, value);
  return exactly(std::move(sums));
}

}  // namespace cuconform::blas
