// Grouped GEMM, which came with CUDA 12.4, and in Ex form with 12.5.

#include "suites/libraries/cublas/problems/grouped.hpp"

#include <deque>

#include "fixtures/gpu/data_type.hpp"
#include "fixtures/gpu/late_routine.hpp"
#include "fixtures/gpu/pointer_list.hpp"
#include "suites/libraries/cublas/testbed/gemm_operands.hpp"

namespace cuconform::blas {
namespace {

using Numbers = const int*;
template <typename... Rest>
using Grouped = LateRoutine<cublasStatus_t, cublasHandle_t, const cublasOperation_t*, const cublasOperation_t*, Numbers,
                            Numbers, Numbers, const void*, Rest...>;
using Typed = Grouped<void*, Numbers, void*, Numbers, const void*, void*, Numbers, int, Numbers>;

// Each name hides the header's, if that has it.
Typed cublasSgemmGroupedBatched("cublasSgemmGroupedBatched");
Typed cublasDgemmGroupedBatched("cublasDgemmGroupedBatched");
Grouped<void*, cudaDataType, Numbers, void*, cudaDataType, Numbers, const void*, void*, cudaDataType, Numbers, int,
        Numbers, ComputeType>
    cublasGemmGroupedBatchedEx("cublasGemmGroupedBatchedEx");

struct Group {
  Group(Problem given, bool is_empty, Random& random, Observation& seen)
      : problem(std::move(given)), run(problem, random, seen), operands(run), members(is_empty ? 0 : run.whole.batch) {}

  Match is_right() const {
    const Operand& c = operands.c();
    return (members == 0 ? c.is_unchanged() : operands.is_product(c, run.whole.k, false)) &
           operands.inputs_are_unchanged();
  }

  Problem problem;
  Run run;
  GemmOperands operands;
  int members;
};

using Groups = std::deque<Group>;

// One of the call's arrays that have an entry for each group.
template <typename Entry>
std::vector<Entry> of_each(const Groups& groups, Entry Call::* argument) {
  std::vector<Entry> entries;
  for (const Group& group : groups) entries.push_back(group.operands.call().*argument);
  return entries;
}

Bytes scalars(const Groups& groups, Scalar Arguments::* scalar) {
  const Type type = groups.front().run.whole.alpha_type;
  Bytes bytes(groups.size() * element_bytes(type));
  for (size_t i = 0; i < groups.size(); ++i)
    encode(type, (groups[i].run.whole.*scalar).real(), &bytes[i * element_bytes(type)]);
  return bytes;
}

// A group's last member comes first, as in any other list.
gpu::DeviceMemory list_of(const Groups& groups, const Operand& (GemmOperands::*pick)() const) {
  std::vector<void*> reversed;
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    const Operand& operand = (group->operands.*pick)();
    for (int member = 0; member < group->members; ++member)
      reversed.push_back(operand.data(member * operand.shape().stride));
  }
  return gpu::pointer_list(reversed.size(), [&](int member) { return reversed[member]; });
}

void multiply(const Groups& groups) {
  const Group& first = groups.front();
  const Call& x = first.operands.call();
  const auto op_a = of_each(groups, &Call::op_a);
  const auto op_b = of_each(groups, &Call::op_b);
  const std::vector<int> sizes[] = {of_each(groups, &Call::m), of_each(groups, &Call::n), of_each(groups, &Call::k)};
  const std::vector<int> leading[] = {of_each(groups, &Call::lda), of_each(groups, &Call::ldb),
                                      of_each(groups, &Call::ldc)};
  const Bytes alpha = scalars(groups, &Arguments::alpha);
  const Bytes beta = scalars(groups, &Arguments::beta);
  const gpu::DeviceMemory a = list_of(groups, &GemmOperands::a);
  const gpu::DeviceMemory b = list_of(groups, &GemmOperands::b);
  const gpu::DeviceMemory c = list_of(groups, &GemmOperands::c);
  std::vector<int> members;
  for (const Group& group : groups) members.push_back(group.members);
  const cudaDataType type = gpu::data_type(x.type);
#define SIZES op_a.data(), op_b.data(), sizes[0].data(), sizes[1].data(), sizes[2].data(), alpha.data()
  first.run.submit(x, first.operands.a(), [&] {
    if (x.arguments.api == "Ex") {
      return BLAS_CALL(GemmGroupedBatchedEx, SIZES, a, type, leading[0].data(), b, type, leading[1].data(), beta.data(),
                       c, type, leading[2].data(), members.size(), members.data(), compute_type(x.arguments.precision));
    }
    BLAS_SD(gemmGroupedBatched, SIZES, a, leading[0].data(), b, leading[1].data(), beta.data(), c, leading[2].data(),
            members.size(), members.data());
  });
}

Match check(const Problem& problem, bool with_integers, Random& random, Observation& seen) {
  Groups groups;
  for (int64_t index = 0; index < problem.integer("groups"); ++index) {
    const Problem group = group_of(problem, index);
    groups.emplace_back(with_integers ? on_integers(group, Arguments(group)) : group, has_no_members(problem, index),
                        random, seen);
  }
  const Call& first = groups.front().operands.call();
  std::optional<OwnWorkspace> workspace;
  if (first.arguments.workspace_bytes > 0) workspace.emplace(first);
  multiply(groups);
  Match match = workspace ? workspace->was_used_rightly() : Match();
  for (size_t index = 0; index < groups.size() && match; ++index)
    match &= groups[index].is_right() << ", in group " << index;
  return match;
}

Demands demands(const Problem& problem) {
  Demands demanded = demands_of_several(group_of(problem, 0), problem.integer("groups"));
  demanded.needs.emplace_back("cublas-grouped-gemm");
  return demanded;
}

void run_once(const Problem& problem, Random& random, Observation& seen) {
  seen.attempt(problem, [&] { return check(problem, false, random, seen); });
  if (seen.failures.empty() && is_thinned(Arguments(group_of(problem, 0))))
    seen.attempt(problem, [&] { return check(problem, true, random, seen); });
}

const Testbed kTestbed({"cublas.gemmGroupedBatched"}, demands, run_once);

}  // namespace
}  // namespace cuconform::blas
