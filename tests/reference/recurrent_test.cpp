// The references for sequences: against worked examples and definitions, and their gradients against finite
// differences.

#include "fixtures/reference/recurrent.hpp"

#include <cmath>

#include "fixtures/inputs/random.hpp"
#include "fixtures/reference/ctc.hpp"
#include "fixtures/verify/matchers.hpp"
#include "fixtures/verify/network_bounds.hpp"
#include "src/base/lists.hpp"
#include "tests/reference/finite_differences.hpp"

namespace cuconform::reference {
namespace {

Values values_of(const NoisyValues& noisy) { return recurrent_bound(noisy).values; }
double logistic(double x) { return 1 / (1 + std::exp(-x)); }

struct Example {
  explicit Example(Recurrent shape, uint64_t seed = 7) : network(std::move(shape)), weights(network.sweeps()) {
    Random random(seed);
    const int64_t sequences = network.lengths.size();
    if (network.copies.empty()) network.copies.assign(sequences, 1);
    const auto draw = [&](int64_t width) -> RecurrentData<Values> {
      const int64_t states = sequences * network.sweeps();
      return {random.values(Type::kF32, width * sequences * network.lengths[0]),
              random.values(Type::kF32, states * network.outputs()),
              random.values(Type::kF32, network.cell == Cell::kLstm ? states * network.hidden : 0)};
    };
    inputs = draw(network.inputs);
    slopes = draw(network.directions * network.outputs());
    for (int64_t sweep = 0; sweep < network.sweeps(); ++sweep) {
      for (const WeightKind kind : {kInputMatrix, kRecurrentMatrix, kInputBias, kRecurrentBias, kProjection}) {
        const int64_t columns = network.columns(sweep, kind);
        const double range = 1 / std::sqrt(columns + 3);
        weights[sweep][kind] = random.values(Type::kF32, network.rows(sweep, kind) * columns, -range, range);
      }
    }
  }

  RecurrentResults run(Type type = Type::kF64) const {
    return run_network(network, NoisyArithmetic(type), weights, inputs, slopes);
  }

  // By this list of its own.
  Values finite_differences(Values& list) {
    const auto loss = [&](const Values& changed) {
      list = changed;
      const RecurrentData<NoisyValues> out = run_network(network, NoisyArithmetic(Type::kF64), weights, inputs).outputs;
      return Sums{{dot(values_of(out.sequences), slopes.sequences) + dot(values_of(out.h), slopes.h) +
                   dot(values_of(out.c), slopes.c)}};
    };
    const Values kept = list;
    Values found = gradient(loss, kept, {1});
    list = kept;
    return found;
  }

  Recurrent network;
  RecurrentWeights<Values> weights;
  RecurrentData<Values> inputs;
  RecurrentData<Values> slopes;
};

TEST(Recurrent, OneUnitFollowsTheManualsEquations) {
  for (const Cell cell : {Cell::kLstm, Cell::kGru}) {
    const Example one({cell, 1, 1, 0, 1, 1, true, true, false, {1}});
    const std::array<Values, kWeightKinds>& w = one.weights[0];
    const double h = one.inputs.h[0];
    const auto of_x = [&](int gate) { return w[kInputMatrix][gate] * one.inputs.sequences[0] + w[kInputBias][gate]; };
    const auto of_h = [&](int gate) { return w[kRecurrentMatrix][gate] * h + w[kRecurrentBias][gate]; };
    const auto gate = [&](int i) { return logistic(of_x(i) + of_h(i)); };
    const double expected =
        cell == Cell::kLstm ? gate(3) * std::tanh(gate(1) * one.inputs.c[0] + gate(0) * std::tanh(of_x(2) + of_h(2)))
                            : (1 - gate(1)) * std::tanh(of_x(2) + gate(0) * of_h(2)) + gate(1) * h;
    EXPECT_THAT(values_of(one.run().outputs.sequences), is_near({expected}));
  }
}

// With no weights but a recurrent 1, a ReLU unit adds up its inputs.
TEST(Recurrent, EachDirectionStartsAtItsEndOfEachSequence) {
  const Recurrent adder = {Cell::kRelu, 1, 1, 0, 1, 2, false, false, true, {3, 2}};
  const RecurrentWeights<Values> weights(2, {Values(), Values{1}});
  const RecurrentData<NoisyValues> out =
      run_network(adder, NoisyArithmetic(Type::kF64), weights, {{1, 10, 2, 20, 4, 99}, Values(4)}).outputs;
  EXPECT_THAT(values_of(out.sequences), testing::ElementsAre(1, 7, 10, 30, 3, 6, 30, 20, 7, 4, 0, 0));
  EXPECT_THAT(values_of(out.h), testing::ElementsAre(7, 30, 7, 30));
}

TEST(Recurrent, GradientsAreTheFiniteDifferences) {
  const Recurrent networks[] = {{Cell::kLstm, 2, 3, 2, 2, 2, true, true, false, {3, 2, 1}},
                                {Cell::kLstm, 2, 2, 0, 1, 1, false, true, true, {3, 3}},
                                {Cell::kGru, 3, 2, 0, 2, 2, true, true, false, {3, 1}},
                                {Cell::kGru, 2, 2, 0, 2, 2, true, false, true, {2}},
                                {Cell::kTanh, 2, 3, 0, 2, 1, true, true, false, {4, 2}},
                                {Cell::kRelu, 2, 3, 0, 1, 2, true, true, false, {3, 3}}};
  for (const Recurrent& network : networks) {
    Example example(network);
    const RecurrentResults results = example.run();
    EXPECT_THAT(values_of(results.gradients.sequences), is_near(example.finite_differences(example.inputs.sequences)));
    EXPECT_THAT(values_of(results.gradients.h), is_near(example.finite_differences(example.inputs.h)));
    EXPECT_THAT(values_of(results.gradients.c), is_near(example.finite_differences(example.inputs.c)));
    for (int64_t i = 0; i < network.sweeps() * kWeightKinds; ++i) {
      EXPECT_THAT(values_of(results.weight_gradients[i / kWeightKinds][i % kWeightKinds]),
                  is_near(example.finite_differences(example.weights[i / kWeightKinds][i % kWeightKinds])));
    }
  }
}

TEST(Recurrent, ACopyOfASequenceCountsInTheWeightsGradients) {
  Example example({Cell::kGru, 2, 3, 0, 1, 1, true, true, false, {4}});
  Values expected = values_of(example.run().weight_gradients[0][kRecurrentMatrix]);
  for (double& value : expected) value *= 5;
  example.network.copies = {5};
  EXPECT_THAT(values_of(example.run().weight_gradients[0][kRecurrentMatrix]), is_near(expected));
}

TEST(RecurrentBound, TakesTheErrorsOfItsOwnTypeOverManyStepsAndNoCoarserOnes) {
  const Example exact({Cell::kLstm, 16, 24, 0, 2, 2, true, true, false, {200, 50}});
  const auto passes = [&](Type rounded_to, Type judged_as) {
    Example rounded = exact;
    for (auto& sweep : rounded.weights) {
      for (Values& list : sweep) {
        for (double& value : list) value = round_to(rounded_to, value);
      }
    }
    const RecurrentResults got = rounded.run();
    const RecurrentResults wanted = exact.run(judged_as);
    const auto is_right = [](const NoisyValues& values, const NoisyValues& limits) {
      return static_cast<bool>(
          is_within({Type::kF64, {static_cast<int64_t>(values.size())}, values_of(values)}, recurrent_bound(limits)));
    };
    return is_right(got.outputs.sequences, wanted.outputs.sequences) +
           is_right(got.gradients.sequences, wanted.gradients.sequences) +
           is_right(got.weight_gradients[0][kRecurrentMatrix], wanted.weight_gradients[0][kRecurrentMatrix]);
  };
  EXPECT_EQ(passes(Type::kBf16, Type::kBf16), 3);
  EXPECT_EQ(passes(Type::kTf32, Type::kTf32), 3);
  EXPECT_EQ(passes(Type::kTf32, Type::kF32), 0);
  EXPECT_EQ(passes(Type::kE5m2, Type::kF16), 0);
}

TEST(RecurrentBound, TakesErrorsThatAddUpAlongThePathsOfADeepAndNarrowNetwork) {
  Random errors(1);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Example deep({Cell::kGru, 4, 1, 0, 16, 1, true, true, false, {16, 16, 16}}, seed);
    for (auto& sweep : deep.weights) {
      for (double& weight : sweep[kInputMatrix]) weight *= 2;
    }
    const auto gradients = [&](const NoisyArithmetic& arithmetic) {
      const RecurrentResults results = run_network(deep.network, arithmetic, deep.weights, deep.inputs, deep.slopes);
      NoisyValues all = results.gradients.h;
      append(all, results.gradients.sequences);
      for (const auto& sweep : results.weight_gradients) append(all, sweep[kInputMatrix]);
      return all;
    };
    const Expected bound = recurrent_bound(gradients(NoisyArithmetic(Type::kF32)));
    const auto passes = [&](Type erring_as) {
      const Values got = values_of(gradients(NoisyArithmetic(erring_as).drawing_errors_from(errors)));
      return static_cast<bool>(is_within({Type::kF64, {static_cast<int64_t>(got.size())}, got}, bound));
    };
    EXPECT_TRUE(passes(Type::kF32)) << seed;
    EXPECT_FALSE(passes(Type::kTf32)) << seed;
  }
}

TEST(RecurrentBound, TakesEitherSlopeOfAReluAtZeroButNotOfOneThatIsOff) {
  // The first layer is off, so each of the others gets exactly 0, and passes a gradient on only with a slope of 1.
  Example deep({Cell::kRelu, 1, 1, 0, 8, 1, false, false, false, {1}});
  for (auto& sweep : deep.weights) sweep[kInputMatrix] = sweep[kRecurrentMatrix] = {1};
  deep.inputs = {{-1}, Values(8), {}};
  deep.slopes = {{1}, Values(8), {}};
  const Expected bound = recurrent_bound(deep.run(Type::kF32).gradients.h);
  const auto passes = [&](const Values& got) { return static_cast<bool>(is_within({Type::kF64, {8}, got}, bound)); };
  EXPECT_TRUE(passes({0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_TRUE(passes({0, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_FALSE(passes({1, 1, 1, 1, 1, 1, 1, 1}));
}

TEST(Ctc, TheCostCountsEveryPathThatSpellsTheLabels) {
  constexpr int kClasses = 3;
  constexpr int kSteps = 5;
  const Values activations = Random(3).values(Type::kF64, kClasses * kSteps, -2, 2);
  for (const std::vector<int>& labels : {std::vector<int>{2}, {1, 2}, {1, 1, 2}, {2, 2, 2}}) {
    double total = 0;
    for (int path = 0; path < std::pow(kClasses, kSteps); ++path) {
      std::vector<int> spelled;
      double probability = 1;
      for (int step = 0, rest = path, last = 0; step < kSteps; ++step, last = rest % kClasses, rest /= kClasses) {
        const double* scores = &activations[step * kClasses];
        probability *=
            std::exp(scores[rest % kClasses]) / (std::exp(scores[0]) + std::exp(scores[1]) + std::exp(scores[2]));
        if (rest % kClasses != 0 && rest % kClasses != last) spelled.push_back(rest % kClasses);
      }
      total += spelled == labels ? probability : 0;
    }
    EXPECT_THAT(ctc_loss(kClasses, activations, {{kSteps, labels}}).costs.values, is_near({-std::log(total)}));
  }
}

TEST(Ctc, TheGradientIsTheFiniteDifferences) {
  const std::vector<Transcript> transcripts = {{6, {1, 3, 3}}, {4, {2, 1}}, {1, {3}}};
  const Values activations = Random(4).values(Type::kF64, 4 * 3 * 6, -2, 2);
  EXPECT_THAT(
      ctc_loss(4, activations, transcripts).gradients.values,
      is_near(gradient([&](const Values& x) { return ctc_loss(4, x, transcripts).costs; }, activations, {1, 1, 1})));
}

}  // namespace
}  // namespace cuconform::reference
