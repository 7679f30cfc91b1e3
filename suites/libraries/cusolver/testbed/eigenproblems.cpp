// Symmetric and Hermitian eigenproblems: whole, in part, batched and generalised.

#include <algorithm>
#include <cmath>

#include "suites/libraries/cusolver/testbed/context.hpp"

namespace cuconform::cusolver {
namespace {

gpu::JacobiEigenSettings default_jacobi_settings() {
  gpu::JacobiEigenSettings settings;
  GPU_CHECK(cusolverDnCreateSyevjInfo(settings.put()));
  return settings;
}

void call_routine(const Context& context, cusolverEigMode_t job, char triangle, const Operand& a, const DeviceArray& w,
                  Call& call) {
  const Type type = context.type;
  const int n = context.n;
  const int lda = a.leading();
  const int batch = context.batch;
  const cublasFillMode_t fill = fill_mode(triangle);
  const cudaDataType code = data_type(type);
  const cudaDataType real = data_type(context.real());
  const gpu::JacobiEigenSettings jacobi = default_jacobi_settings();
  if (context.routine == "syevd") {
    TYPED_PAIR(type, syevd_bufferSize, heevd_bufferSize, job, fill, n, a.data(), lda, w.data(), &call.length);
    call.run(a, [&] {
      TYPED_PAIR(type, syevd, heevd, job, fill, n, a.data(), lda, w.data(), call.work(), call.length, call.info());
    });
  } else if (context.routine == "Xsyevd") {
    GENERIC(Xsyevd_bufferSize, job, fill, n, code, a.data(), lda, real, w.data(), code, SIZES_OF(call));
    call.run(a, [&] {
      GENERIC(Xsyevd, job, fill, n, code, a.data(), lda, real, w.data(), code, BUFFERS_OF(call), call.info());
    });
  } else if (context.routine == "XsyevBatched") {
    GENERIC(XsyevBatched_bufferSize, job, fill, n, code, a.data(), lda, real, w.data(), code, SIZES_OF(call), batch);
    call.run(a, [&] {
      GENERIC(XsyevBatched, job, fill, n, code, a.data(), lda, real, w.data(), code, BUFFERS_OF(call), call.info(),
              batch);
    });
  } else if (context.routine == "syevj") {
    TYPED_PAIR(type, syevj_bufferSize, heevj_bufferSize, job, fill, n, a.data(), lda, w.data(), &call.length, jacobi);
    call.run(a, [&] {
      TYPED_PAIR(type, syevj, heevj, job, fill, n, a.data(), lda, w.data(), call.work(), call.length, call.info(),
                 jacobi);
    });
  } else {
    TYPED_PAIR(type, syevjBatched_bufferSize, heevjBatched_bufferSize, job, fill, n, a.data(), lda, w.data(),
               &call.length, jacobi, batch);
    call.run(a, [&] {
      TYPED_PAIR(type, syevjBatched, heevjBatched, job, fill, n, a.data(), lda, w.data(), call.work(), call.length,
                 call.info(), jacobi, batch);
    });
  }
}

bool is_diagonal_of(const Matrix& matrix, const Values& values) {
  Values diagonal(matrix.rows);
  for (int64_t i = 0; i < matrix.rows; ++i) diagonal[i] = matrix(i, i).real();
  return std::is_permutation(diagonal.begin(), diagonal.end(), values.begin());
}

// Tells apart a result that keeps half of its digits, so that a listed defect can be held to that.
void name_lost_digits(const Context& context, Match& match) {
  if (match || match.faults.front().symptom.detail != "inaccurate") return;
  const double roundoff = unit_roundoff(context.type);
  const double error = match.ratios.at(kEigenproblemBound.bound) * kEigenproblemBound.limit * context.n * 2 * roundoff;
  if (error <= std::sqrt(roundoff)) match.faults.front().symptom.detail = "loses-digits";
}

Match decomposes(const Context& context, char jobz, char triangle, const std::vector<TestMatrix>& batch) {
  std::vector<Matrix> stored;
  stored.reserve(batch.size());
  for (const TestMatrix& each : batch) stored.push_back(with_noise_outside(triangle, each.matrix, context.random));
  const Operand a(context, "lda", stored);
  const DeviceArray w(context.real(), Layout::dense({context.n, 1, context.batch}));
  Call call(context, context.batch);
  call_routine(context, vector_mode(jobz), triangle, a, w, call);
  const Output vectors = a.read();
  const Output all_values = w.read();
  const Match judged = each_member(context.batch, [&](int i) {
    const Values values = member(all_values, i).values;
    Match match = are_eigenvalues(context.type, values, batch[i].spectrum).in("W");
    if (!match && is_diagonal_of(batch[i].matrix, values)) match.faults.front().symptom.detail = "diagonal-of-input";
    if (match && jobz == 'V') match &= are_eigenpairs_of(batch[i].matrix, values, member(vectors, i)).in("A");
    if (context.problem.fits("cusolver.*syevd data=near_underflow")) name_lost_digits(context, match);
    return match;
  });
  return call.ended_with(0) & is_intact(vectors).in("A") & is_intact(all_values).in("W") & judged;
}

void decompose(const Context& context) {
  const std::vector<TestMatrix> batch = test_matrices(context, Form::kHermitian, context.type, context.random);
  for (const std::string& job : context.eigen_jobs()) {
    context.attempt(std::string("jobz=") + job[0] + " uplo=" + job[1],
                    [&] { return decomposes(context, job[0], job[1], batch); });
  }
}

struct Range {
  int skipped;
  int last;
  double low;
  double high;
};

// An interval ends in gaps of the spectrum, so that it holds a known number of eigenvalues.
Range range_of(const Context& context, const Values& spectrum) {
  const int n = context.n;
  const double norm = std::max(-spectrum.front(), spectrum.back());
  const auto splits_cluster = [&](int i) {
    return context.says("range", "V") && i > 0 && i < n && spectrum[i] - spectrum[i - 1] <= context.least_gap() * norm;
  };
  int skipped = context.problem.integer("il") - 1;
  int last = context.last_eigenvalue();
  while (splits_cluster(skipped)) --skipped;
  while (splits_cluster(last)) ++last;
  const double outside = norm == 0 ? 1 : 2 * norm;
  return {skipped, last, skipped == 0 ? -outside : (spectrum[skipped - 1] + spectrum[skipped]) / 2,
          last == n ? outside : (spectrum[last - 1] + spectrum[last]) / 2};
}

Match finds_range(const Context& context, char triangle, const TestMatrix& test) {
  const Type type = context.type;
  const int n = context.n;
  const Range wanted = range_of(context, test.spectrum);
  const int skipped = wanted.skipped;
  const int last = wanted.last;
  const double low = wanted.low;
  const double high = wanted.high;
  const cusolverEigMode_t job = vector_mode(context.problem.value("jobz")[0]);
  const cusolverEigRange_t range = context.says("range", "I") ? CUSOLVER_EIG_RANGE_I : CUSOLVER_EIG_RANGE_V;
  const cublasFillMode_t fill = fill_mode(triangle);
  const Operand a(context, "lda", with_noise_outside(triangle, test.matrix, context.random));
  const int lda = a.leading();
  const DeviceArray w = zeros(context.real(), Layout::vector(n));
  Call call(context);
  int64_t found = -1;
  if (context.is_generic) {
    const cudaDataType code = data_type(type);
    const cudaDataType real = data_type(context.real());
    Bytes from(sizeof(double));
    Bytes to(sizeof(double));
    encode(type, low, from.data());
    encode(type, high, to.data());
    GENERIC(Xsyevdx_bufferSize, job, range, fill, n, code, a.data(), lda, from.data(), to.data(), skipped + 1, last,
            &found, real, w.data(), code, SIZES_OF(call));
    call.run(a, [&] {
      GENERIC(Xsyevdx, job, range, fill, n, code, a.data(), lda, from.data(), to.data(), skipped + 1, last, &found,
              real, w.data(), code, BUFFERS_OF(call), call.info());
    });
  } else {
    int count = -1;
    TYPED_PAIR(type, syevdx_bufferSize, heevdx_bufferSize, job, range, fill, n, a.data(), lda, low, high, skipped + 1,
               last, &count, w.data(), &call.length);
    call.run(a, [&] {
      TYPED_PAIR(type, syevdx, heevdx, job, range, fill, n, a.data(), lda, low, high, skipped + 1, last, &count,
                 w.data(), call.work(), call.length, call.info());
    });
    found = count;
  }
  const Output vectors = a.read();
  Output values = w.read();
  const Match ended = call.ended_with(0) & is_intact(vectors).in("A") & is_intact(values).in("W");
  if (found != last - skipped)
    return ended & (wrong_values() << found << " were found, not " << last - skipped).in("meig");
  values.values.resize(found);
  Match match = are_eigenvalues(type, values.values, test.spectrum, skipped).in("W");
  if (match && context.says("jobz", "V"))
    match &= are_eigenpairs_of(test.matrix, values.values, batch_member(type, n, found, vectors.values, 0)).in("A");
  return ended & match;
}

void find_range(const Context& context) {
  const TestMatrix test = test_matrix(context, Form::kHermitian, context.random);
  for (const std::string& uplo : context.triangles()) {
    context.attempt("uplo=" + uplo, [&] { return finds_range(context, uplo[0], test); });
  }
}

Match decomposes_pair(const Context& context, char triangle, const Matrix& left, const Matrix& right) {
  const Type type = context.type;
  const int n = context.n;
  const cusolverEigType_t form = CUSOLVER_EIG_TYPE_1;
  const cusolverEigMode_t job = CUSOLVER_EIG_MODE_VECTOR;
  const cublasFillMode_t fill = fill_mode(triangle);
  const gpu::JacobiEigenSettings jacobi = default_jacobi_settings();
  const Operand a(context, "lda", with_noise_outside(triangle, left, context.random));
  const Operand b(context, "ldb", with_noise_outside(triangle, right, context.random));
  const int lda = a.leading();
  const int ldb = b.leading();
  const DeviceArray w(context.real(), Layout::vector(n));
  Call call(context);
  if (context.routine == "sygvj") {
    TYPED_PAIR(type, sygvj_bufferSize, hegvj_bufferSize, form, job, fill, n, a.data(), lda, b.data(), ldb, w.data(),
               &call.length, jacobi);
    call.run(a, [&] {
      TYPED_PAIR(type, sygvj, hegvj, form, job, fill, n, a.data(), lda, b.data(), ldb, w.data(), call.work(),
                 call.length, call.info(), jacobi);
    });
  } else {
    TYPED_PAIR(type, sygvd_bufferSize, hegvd_bufferSize, form, job, fill, n, a.data(), lda, b.data(), ldb, w.data(),
               &call.length);
    call.run(a, [&] {
      TYPED_PAIR(type, sygvd, hegvd, form, job, fill, n, a.data(), lda, b.data(), ldb, w.data(), call.work(),
                 call.length, call.info());
    });
  }
  const Output vectors = a.read();
  const Output values = w.read();
  return call.ended_with(0) & is_intact(values).in("W") & is_intact(b.read()).in("B") &
         (is_intact(vectors) & are_generalised_eigenpairs_of(left, right, values.values, member(vectors))).in("A");
}

void decompose_pair(const Context& context) {
  const Matrix left = test_matrix(context, Form::kHermitian, context.random).matrix;
  const Matrix right = positive_matrix(MatrixKind::kEven, context.type, context.n, context.random).matrix;
  for (const std::string& uplo : context.triangles()) {
    context.attempt("uplo=" + uplo, [&] { return decomposes_pair(context, uplo[0], left, right); });
  }
}

const Testbed kWhole({"cusolver.*syevd", "cusolver.syevj", "cusolver.*syev*Batched"}, demands, run<decompose>);
const Testbed kRange({"cusolver.*syevdx"}, demands, run<find_range>);
const Testbed kGeneralised({"cusolver.sygv*"}, demands, run<decompose_pair>);

}  // namespace
}  // namespace cuconform::cusolver
