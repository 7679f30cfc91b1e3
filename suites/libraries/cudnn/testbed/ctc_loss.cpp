#include <algorithm>

#include "fixtures/reference/ctc.hpp"
#include "src/base/lists.hpp"
#include "suites/libraries/cudnn/problems/sequences.hpp"
#include "suites/libraries/cudnn/testbed/checked_call.hpp"

#if CUDNN_VERSION >= 8100

namespace cuconform::cudnn {
namespace {

using CtcDescriptor = gpu::Owner<cudnnCTCLossDescriptor_t, cudnnStatus_t, cudnnDestroyCTCLossDescriptor>;

CtcDescriptor describe_ctc_loss(bool takes_softmax, int most_labels) {
  const cudnnLossNormalizationMode_t mode =
      takes_softmax ? CUDNN_LOSS_NORMALIZATION_SOFTMAX : CUDNN_LOSS_NORMALIZATION_NONE;
  CtcDescriptor ctc;
  GPU_CHECK(cudnnCreateCTCLossDescriptor(ctc.put()));
#if CUDNN_MAJOR >= 9
  UNDER_TEST(cudnnSetCTCLossDescriptor_v9, ctc, CUDNN_DATA_FLOAT, mode, CUDNN_CTC_SKIP_OOB_GRADIENTS, most_labels);
#else
  UNDER_TEST(cudnnSetCTCLossDescriptor_v8, ctc, CUDNN_DATA_FLOAT, mode, CUDNN_PROPAGATE_NAN, most_labels);
#endif
  return ctc;
}

std::vector<reference::Transcript> draw_transcripts(const Problem& problem, Random& random) {
  const int64_t most = problem.integer("labels");
  const int64_t highest = problem.value("data") == "repeated" ? 1 : problem.integer("classes") - 1;
  std::vector<reference::Transcript> transcripts(sequences_in_a_period(problem));
  for (size_t i = 0; i < transcripts.size(); ++i) {
    const int64_t steps = length_of(problem, i);
    transcripts[i] = {steps, std::vector<int>(std::min(i == 0 ? most : random.integer(1, most), (steps + 1) / 2))};
    for (int& label : transcripts[i].labels) label = random.integer(1, highest);
  }
  return transcripts;
}

// Of the whole batch, as cuDNN takes them.
struct Labels {
  Labels(const Problem& problem, const std::vector<reference::Transcript>& period) {
    for (int64_t i = 0; i < problem.integer("n"); ++i) {
      const reference::Transcript& transcript = period[i % period.size()];
      append(labels, transcript.labels);
      counts.push_back(transcript.labels.size());
      steps.push_back(transcript.steps);
    }
  }

  std::vector<int> labels;
  std::vector<int> counts;
  std::vector<int> steps;
};

// The manual does not say whether the gradient is written past the end of a sequence, so it starts as zero there.
Values prior_gradients(const reference::Sums& gradients) {
  constexpr double kFarFromAnyGradient = 64;
  Values prior = gradients.magnitudes;
  for (double& value : prior) value = value == 0 ? 0 : kFarFromAnyGradient;
  return prior;
}

// Lets the gradients lack the paths' share, in the sequences whose labels are so likely that the cost rounds to 0.
Expected without_shares_where_certain(Expected gradients, const Values& costs, int64_t classes) {
  for (size_t i = 0; i < gradients.tolerances.size(); ++i) {
    if (costs[i / classes % costs.size()] <= 8 * unit_roundoff(Type::kF32)) gradients.tolerances[i] += 1;
  }
  return gradients;
}

void run_ctc_loss(const Problem& problem, Random& random, Observation& seen) {
  const std::vector<reference::Transcript> transcripts = draw_transcripts(problem, random);
  const int64_t classes = problem.integer("classes");
  const int64_t period = transcripts.size();
  const TensorShape shape(Type::kF32, Layout::dense({classes, problem.integer("n"), problem.integer("steps")}),
                          {classes, period, problem.integer("steps")});
  const double range = problem.value("data") == "peaked" ? 12 : 2;
  const Values activations = random.values(Type::kF32, shape.count(), -range, range);
  const reference::CtcLoss loss = reference::ctc_loss(classes, activations, transcripts);
  const bool takes_softmax = problem.value("input") == "activations";

  CheckedCall call(problem, seen);
  const Tensor& probs =
      call.input("probs", shape,
                 takes_softmax ? activations
                               : rounded_to(Type::kF32, reference::softmax({classes, 1, false}, activations).values));
  const auto bound = [](const reference::Sums& sums) {
    Expected expected = layer_bound(sums, Type::kF32, Narrowing::kOnce);
    expected.bound = "ctc";
    return expected;
  };
  void* costs = call.output("costs", {Type::kF32, Layout::vector(problem.integer("n")), {period}}, bound(loss.costs));
  // The manual does not settle by what a gradient is taken when it is given probabilities.
  void* gradients =
      takes_softmax ? call.output("gradients", shape, bound(loss.gradients), prior_gradients(loss.gradients)) : nullptr;
  if (takes_softmax) {
    call.tell_apart("where-the-cost-is-zero",
                    [&] { return without_shares_where_certain(bound(loss.gradients), loss.costs.values, classes); });
  }

  const gpu::TensorDescriptor of_probs = shape.descriptor();
  cudnnTensorDescriptor_t of_gradients = takes_softmax ? of_probs.get() : nullptr;
  const auto algorithm = static_cast<cudnnCTCLossAlgo_t>(choice_index(problem, "algorithm"));
  const CtcDescriptor ctc = describe_ctc_loss(takes_softmax, problem.integer("labels"));
  const Labels host(problem, transcripts);
  size_t bytes = 0;
  if (problem.value("api") == "host_labels") {
    UNDER_TEST(cudnnGetCTCLossWorkspaceSize, handle(), of_probs, of_gradients, host.labels.data(), host.counts.data(),
               host.steps.data(), algorithm, ctc, &bytes);
    void* workspace = call.workspace(bytes).data();
    return call.call(probs, [&] {
      UNDER_TEST(cudnnCTCLoss, handle(), of_probs, probs.data(), host.labels.data(), host.counts.data(),
                 host.steps.data(), costs, of_gradients, gradients, algorithm, ctc, workspace, bytes);
    });
  }
  const int* labels = call.integers("labels", host.labels);
  const int* counts = call.integers("labelLengths", host.counts);
  const int* steps = call.integers("inputLengths", host.steps);
  UNDER_TEST(cudnnGetCTCLossWorkspaceSize_v8, handle(), algorithm, ctc, of_probs, of_gradients, &bytes);
  void* workspace = call.workspace(bytes).data();
  call.call(probs, [&] {
    UNDER_TEST(cudnnCTCLoss_v8, handle(), algorithm, ctc, of_probs, probs.data(), labels, counts, steps, costs,
               of_gradients, gradients, bytes, workspace);
  });
}

const Testbed kTestbed({"cudnn.ctc_loss"}, demands_for, run_ctc_loss);

}  // namespace
}  // namespace cuconform::cudnn

#endif
