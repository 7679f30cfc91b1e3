// The batched factorisations, inverses and solves, which LAPACK's residual ratios judge.

#include "suites/libraries/cublas/problems/systems.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "fixtures/gpu/device.hpp"
#include "fixtures/gpu/pointer_list.hpp"
#include "fixtures/gpu/stream_gate.hpp"
#include "fixtures/gpu/testbed.hpp"
#include "fixtures/verify/factorisations.hpp"
#include "suites/libraries/cublas/testbed/session.hpp"
#include "suites/libraries/cublas/testbed/system_batch.hpp"

namespace cuconform::blas {
namespace {

// The matrices of a batch on the GPU, with their list.
struct Listed {
  Listed(const Array& shape, const Values& values)
      : array(shape.type,
              Layout::matrix(shape.rows, shape.columns, shape.leading, shape.batch, shape.stride)
                  .misaligned(shape.offset),
              values),
        pointers(gpu::pointer_list(shape.batch, [&](int member) { return array.data(member * shape.stride); })) {}

  AnyPointer list() const { return AnyPointer(pointers); }

  DeviceArray array;
  gpu::DeviceMemory pointers;
};

// Pivots and info follow the list, which starts with the last member. This gives them the members' order.
Output of_members(const DeviceArray& array, int64_t each) {
  Output output = array.read();
  std::reverse(output.values.begin(), output.values.end());
  for (auto member = output.values.begin(); member != output.values.end(); member += each)
    std::reverse(member, member + each);
  return output;
}

Matrix member_of(const Output& output, const Array& shape, int64_t member) {
  return batch_member(output.type, shape.rows, shape.columns, output.values, member);
}

// Of an output that need not be written for the odd member.
Values filled(const Array& shape) { return Values(shape.count() * traits(shape.type).components, 7); }

struct Factors {
  Output lu;
  Output swaps;
};

// For an input that the host did not make.
Match is_kept(const Output& now, const Output& before) {
  const bool is_same = std::memcmp(now.values.data(), before.values.data(), now.values.size() * sizeof(double)) == 0;
  return is_intact(now) & (is_same ? Match() : failure(Symptom::Kind::kChangedInput) << "an input was overwritten");
}

class Solver {
 public:
  Solver(const Problem& problem, Random& random, Observation& seen)
      : problem_(problem),
        systems_(problem),
        random_(random),
        seen_(seen),
        batch_(systems_, random),
        a_(systems_.a, batch_.values()),
        info_(Type::kI32, Layout::vector(systems_.batch)),
        pivots_(Type::kI32, Layout::vector(systems_.n * systems_.batch), Values(systems_.n * systems_.batch)) {}

  Match check() const {
    const std::string& routine = systems_.routine;
    if (routine == "getrf" || systems_.takes_factors()) {
      Factors factors;
      Match match = factorises(factors);
      if (!match || routine == "getrf") return match;
      info_.reset();
      match &= routine == "getrs" ? solves() : inverts();
      return match & is_kept(a_.array.read(), factors.lu).in("A") &
             is_kept(of_members(pivots_, systems_.n), factors.swaps).in("pivots");
    }
    if (routine == "matinv") {
      const Match match = inverts();
      return match & a_.array.is_unchanged().in("A");
    }
    return routine == "geqrf" ? factorises_as_qr() : fits();
  }

 private:
  AnyPointer pivots() const { return systems_.pivots ? pivots_.data() : AnyPointer(); }

  Match submit(const std::function<void(const PlainCall& x)>& enqueue) const {
    const PlainCall x(systems_.type);
    std::optional<OwnWorkspace> workspace;
    if (systems_.workspace_bytes > 0) workspace.emplace(x.handle, x.stream, systems_.workspace_bytes);
    if (problem_.flag("late_input")) {
      enqueue_behind_late_input(x.stream, a_.array, [&] { enqueue(x); });
    } else {
      seen_.call(x.stream, [&] { enqueue(x); });
    }
    return workspace ? workspace->was_used_rightly() : Match();
  }

  static Match took_its_arguments(int info) { return (holds(info == 0) << "info is " << info).in("info"); }

  static Match has_info(const Output& info, int64_t member, int expected) {
    return (holds(info.values[member] == expected) << "info is " << info.values[member] << ", not " << expected)
        .in("info");
  }

  Match factorises(Factors& factors) const {
    const Systems& s = systems_;
    const auto getrf = [&](const PlainCall& x) {
      BLAS_SDCZ(getrfBatched, s.n, a_.list(), s.a.leading, pivots(), info_.data(), s.batch);
    };
    Match match;
    if (s.routine == "getrf") {
      match = submit(getrf);
    } else {
      getrf(PlainCall(s.type));
    }
    factors = {a_.array.read(), of_members(pivots_, s.n)};
    const Output info = of_members(info_, 1);
    match &= is_intact(factors.lu).in("A") & is_intact(factors.swaps).in("pivots") & is_intact(info).in("info");
    return match & batch_.each_member({&factors.lu, &factors.swaps, &info}, [&](int64_t member) {
      const Matrix lu = member_of(factors.lu, s.a, member);
      const auto first = factors.swaps.values.begin() + member * s.n;
      Match are_factors = s.pivots ? is_lu_of(batch_[member], lu, std::vector<int64_t>(first, first + s.n))
                                   : is_lu_without_pivoting_of(batch_[member], lu);
      if (!batch_.is_odd(member)) return are_factors.in("A") & has_info(info, member, first_zero_pivot(lu));
      for (Fault& fault : are_factors.faults) fault.symptom.detail = "after-a-zero-pivot";
      // getri needs no more of a singular matrix's factors than that pivot.
      return (s.routine == "getrf" ? are_factors.in("A") : Match()) & has_info(info, member, s.bad_column);
    });
  }

  Match solves() const {
    const Systems& s = systems_;
    const SystemBatch right_sides = batch_.right_sides(false, random_);
    const Listed b(s.second, right_sides.values());
    int info = -1;
    const Match match = submit([&](const PlainCall& x) {
      BLAS_SDCZ(getrsBatched, operation(s.op_a), s.n, s.second.columns, a_.list(), s.a.leading, pivots(), b.list(),
                s.second.leading, &info, s.batch);
    });
    const Output solutions = b.array.read();
    const auto is_solved = [&](int64_t member) {
      return is_solution(apply(s.op_a, batch_[member]), member_of(solutions, s.second, member), right_sides[member]);
    };
    return match & took_its_arguments(info) &
           (is_intact(solutions) & batch_.each_member({&solutions}, is_solved)).in("B");
  }

  Match inverts() const {
    const Systems& s = systems_;
    const Listed c(s.second, filled(s.second));
    const Match match = submit([&](const PlainCall& x) {
      if (s.routine == "matinv")
        return BLAS_SDCZ(matinvBatched, s.n, a_.list(), s.a.leading, c.list(), s.second.leading, info_.data(), s.batch);
      BLAS_SDCZ(getriBatched, s.n, a_.list(), s.a.leading, pivots(), c.list(), s.second.leading, info_.data(), s.batch);
    });
    const Output inverses = c.array.read();
    return match & is_intact(inverses).in("C") & unless_singular(inverses, [&](int64_t member) {
             return is_inverse_of(batch_[member], member_of(inverses, s.second, member));
           });
  }

  Match factorises_as_qr() const {
    const Systems& s = systems_;
    const int shorter = std::min(s.m, s.n);
    const Array shape = {"tau", ArrayKind::kMatrix, s.type, shorter, 1, false, s.batch, shorter, shorter, s.a.offset};
    const Listed tau(shape, filled(shape));
    int info = -1;
    const Match match = submit([&](const PlainCall& x) {
      BLAS_SDCZ(geqrfBatched, s.m, s.n, a_.list(), s.a.leading, tau.list(), &info, s.batch);
    });
    const Output factors = a_.array.read();
    const Output scales = tau.array.read();
    const auto is_qr = [&](int64_t member) {
      return is_qr_of(batch_[member], {member_of(factors, s.a, member), member_of(scales, shape, member)});
    };
    return match & took_its_arguments(info) & is_intact(scales).in("tau") &
           (is_intact(factors) & batch_.each_member({&factors, &scales}, is_qr)).in("A");
  }

  Match fits() const {
    const Systems& s = systems_;
    const bool is_large = problem_.value("residual") == "large";
    const SystemBatch right_sides = batch_.right_sides(is_large, random_);
    const Listed c(s.second, right_sides.values());
    int info = -1;
    const Match match = submit([&](const PlainCall& x) {
      BLAS_SDCZ(gelsBatched, CUBLAS_OP_N, s.m, s.n, s.second.columns, a_.list(), s.a.leading, c.list(),
                s.second.leading, &info, info_.data(), s.batch);
    });
    const Output solutions = c.array.read();
    const auto is_fitted = [&](int64_t member) {
      const Matrix first_rows = Matrix::from(s.type, s.n, s.second.columns, member_of(solutions, s.second, member));
      return (is_large ? minimises_residual : solves_overdetermined)(batch_[member], first_rows, right_sides[member]);
    };
    return match & took_its_arguments(info) & is_intact(a_.array.read()).in("A") & is_intact(solutions).in("C") &
           unless_singular(solutions, is_fitted);
  }

  // A member with a column of zeros has only its info.
  Match unless_singular(const Output& c, const std::function<Match(int64_t)>& judge) const {
    const Output info = of_members(info_, 1);
    return is_intact(info).in("info") & batch_.each_member({&c, &info}, [&](int64_t member) {
      if (batch_.is_odd(member)) return has_info(info, member, systems_.bad_column);
      return judge(member).in("C") & has_info(info, member, 0);
    });
  }

  const Problem& problem_;
  Systems systems_;
  Random& random_;
  Observation& seen_;
  SystemBatch batch_;
  Listed a_;
  DeviceArray info_;
  DeviceArray pivots_;
};

Demands demands(const Problem& problem) {
  constexpr double kOnAnyMachine = 256 << 20;
  constexpr double kCopiesOnTheHost = 12;  // most of them in doubles
  constexpr double kFewEnoughForAnyGpu = 1e9;
  // A matrix gets one block of threads, so a small batch takes as long as this one.
  constexpr int kBatchThatFillsAGpu = 256;
  const Systems x(problem);
  Demands demanded = {needs_of_calling(problem, x.workspace_bytes > 0)};
  const double bytes = (x.a.span() + x.second.span()) * element_bytes(x.type);
  if (kCopiesOnTheHost * bytes > kOnAnyMachine) {
    demanded.device_bytes = 2 * bytes;
    demanded.host_bytes = kCopiesOnTheHost * bytes;
  }
  const double operations = 2 * x.multiply_adds_of_each() * std::max(x.batch, kBatchThatFillsAGpu);
  if (operations > kFewEnoughForAnyGpu && device_attribute(cudaDevAttrKernelExecTimeout) != 0)
    demanded.longest_launch = operations / operations_for_one_launch(x.type);
  return demanded;
}

const Testbed kTestbed({"cublas.getr*Batched", "cublas.matinvBatched", "cublas.geqrfBatched", "cublas.gelsBatched"},
                       demands, [](const Problem& problem, Random& random, Observation& seen) {
                         seen.attempt(problem, [&] { return Solver(problem, random, seen).check(); });
                       });

}  // namespace
}  // namespace cuconform::blas
