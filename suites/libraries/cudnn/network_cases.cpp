// Recurrent networks, the CTC loss, layer normalisation and fused graphs.

#include "fixtures/harness/gpu/problem_cases.hpp"
#include "fixtures/harness/gpu/sample_cases.hpp"
#include "src/problems/defect.hpp"

namespace cuconform::cudnn {
namespace {

constexpr const char* kSequences = "libraries.cudnn.sequences";
constexpr const char* kGraphs = "libraries.cudnn.graphs";

struct Row {
  std::string name;
  std::string fields;
};
using Rows = std::vector<Row>;

void add(const char* group, const Row& row, const Rows& variants, Traits traits = {},
         SourceLine place = {__builtin_FILE(), __builtin_LINE()}) {
  for (const Row& each : variants)
    add_problem(group, row.name + "_" + each.name, row.fields + " " + each.fields, traits, place);
}

Rows each_of(const std::string& field, const std::vector<std::string>& values, const std::string& prefix = "") {
  Rows rows;
  for (const std::string& value : values) rows.push_back({prefix + value, (field + "=").append(value)});
  return rows;
}

Rows under(const std::vector<std::string>& conditions) { return each_of("condition", conditions, "under_"); }
Rows on(const std::vector<std::string>& kinds) { return each_of("data", kinds, "on_"); }
const Row kLate = {"on_stream", "stream=late_input"};

const CaseTable kRnnCases([] {
  const std::string sizes = " n=5 steps=7 inputs=19 hidden=33";
  const Rows features = {
      {"deep", "layers=3"},
      {"bidirectional", "layers=2 bidirectional=yes"},
      {"packed", "layers=2 bidirectional=yes shortest=2"},
      {"padded", "bidirectional=yes shortest=1 layout=seq_major"},
      {"batch_major", "shortest=3 layout=batch_major"},
      {"no_bias", "bias=none"},
      {"input_bias", "bias=input"},
      {"recurrent_bias", "bias=recurrent"},
      {"no_state", "state=null"},
      {"long", "steps=300"},
      {"skipped_input", "inputs=33 input_mode=skip layers=2"},
      {"on_stream", "bidirectional=yes stream=late_input"},
  };
  const auto with = [&](const std::string& problem, const Rows& variants, const std::string& name) {
    for (const Row& each : variants)
      add_problem(kSequences, name + "_" + each.name, Problem::parse(problem + sizes).with(each.fields).text());
  };
  for (const std::string cell : {"lstm", "gru", "relu", "tanh"}) {
    const std::string network = "cudnn.rnn cell=" + cell;
    const bool is_gated = cell == "lstm" || cell == "gru";
    for (const Row& type : each_of("type", {"f64", "f32", "tf32", "f16", "bf16"})) {
      const bool has_a_gradient = cell != "relu" || type.name == "f64" || type.name == "f32";
      const std::string typed = network + " " + type.fields;
      with(typed, each_of("pass", {"inference", has_a_gradient ? "backward" : "training"}), cell + "_" + type.name);
      if (is_gated) with(typed, on({"saturated", "one_nan"}), cell + "_" + type.name);
    }
    if (!is_gated) continue;
    with(network, {features[2]}, cell + "_f32_inference");
    with(network, under({"graph", "threads", "page_end"}), cell + "_f32_inference");
    with(network + " pass=backward", features, cell + "_f32_backward");
    with(network + " pass=backward", under({"graph", "threads", "page_end"}), cell + "_f32_backward");
    for (const Row& algorithm : each_of("algorithm", {"persist_static", "persist_dynamic", "persist_static_small_h"})) {
      add(kSequences, {cell + "_" + algorithm.name, network + " n=8 steps=9 inputs=128 hidden=128 " + algorithm.fields},
          Rows{{"f16_inference", "type=f16"},
               {"f32_backward", "pass=backward"},
               {"f16_backward", "type=f16 pass=backward"}},
          // That one is compiled at run time.
          algorithm.name == "persist_dynamic" && cell == "gru" ? Traits().acceptance() : Traits());
    }
  }
  with("cudnn.rnn pass=backward projection=13", {features[0], features[2]}, "lstm_f32_backward_projected");
  add_problem(kSequences, "lstm_f16_wide", "cudnn.rnn type=f16 n=32 steps=3 inputs=64 hidden=1024 short_period=yes");
  add_problem(kSequences, "gru_f32_again_and_again",
              "cudnn.rnn cell=gru state=null n=2 steps=2 inputs=4 hidden=8 calls=1100");
  add_problem("libraries.cudnn.leaks", "lstm_backward", "cudnn.rnn pass=backward condition=fresh_handles" + sizes);
});

const CaseTable kCtcCases([] {
  for (const Row& api : each_of("api", {"host_labels", "device_labels"})) {
    const Row loss = {"ctc_" + api.name, "cudnn.ctc_loss " + api.fields};
    const Row small = {loss.name, loss.fields + " n=5 steps=31 classes=29 labels=11"};
    add(kSequences, small, each_of("algorithm", {"deterministic", "non_deterministic"}));
    add(kSequences, small, {{"uneven", "shortest=3"}, {"of_probabilities", "input=probabilities"}, kLate});
    add(kSequences, small, on({"peaked", "repeated"}));
    add(kSequences, small, under({"threads", "twice", "page_end"}));
    if (api.name == "device_labels") add(kSequences, small, under({"graph"}));
    add(kSequences, loss,
        {{"most_labels", "n=2 steps=520 classes=40 labels=255"},
         {"many_classes", "n=3 steps=20 classes=5001 labels=7"}});
  }
});

// Nearly every one of these is compiled at run time.
const CaseTable kGraphCases([] {
  const Row norm = {"norm", "cudnn.norm rows=37 width=264"};
  add(kGraphs, norm,
      {{"layer_f32_training", "pass=training"},
       {"layer_bf16_inference", "type=bf16"},
       {"layer_f16_backward", "type=f16 parameters=f32 pass=backward"},
       {"rms_bf16_training", "mode=rms type=bf16 bias=no pass=training"},
       {"rms_f32_backward", "mode=rms bias=no pass=backward"}});
  const Row training = {"norm_layer_f32_training", norm.fields + " pass=training"};
  add(kGraphs, training, on({"constant_rows", "graded", "one_nan"}));
  add(kGraphs, training, under({"graph", "threads", "twice", "page_end"}));

  const Row convolution = {"convolution", "cudnn.convolution_graph n=3 c=16 h=9 w=7 k=24 r=3 s=3 pad_h=1 pad_w=1"};
  const Row relu = {"f16_residual_bias_relu", "format=nhwc residual=yes bias=yes activation=relu"};
  add(kGraphs, convolution,
      {relu,
       {"f32_nchw_residual_bias_relu", "type=f32 residual=yes bias=yes activation=relu"},
       {"bf16_scale_bias_swish", "type=bf16 format=nhwc scale=yes bias=yes activation=swish"},
       {"f16_tanh_sum", "format=nhwc activation=tanh reduction=sum"}});
  add(kGraphs, {convolution.name + "_" + relu.name, convolution.fields + " " + relu.fields},
      under({"graph", "threads", "page_end"}));
  add(kGraphs, norm, {{"layer_f16_by_each_engine", "type=f16 pass=training engines=each"}}, Traits().acceptance());
  add(kGraphs, {"matmul", "cudnn.matmul_graph m=67 n=72 k=136"},
      {{"bf16_bias_gelu", "type=bf16 op_b=T bias=yes activation=gelu"},
       {"f32_batched_residual_sigmoid", "type=f32 batch=3 residual=yes activation=sigmoid"},
       {"f16_amax", "scale=yes reduction=amax"}});
});

const CaseTable kDefects([] {
  const auto example = [](const std::string& defect) { return defect_named("cudnn-" + defect).example; };
  add_problem(kSequences, "lstm_persist_static_small_h_f16_of_112_units", example("small-persistent-rnn-in-f16"));
  add_problem(kSequences, "ctc_non_deterministic_of_peaked_activations", example("ctc-gradient-loses-a-class"));
  add_problem(kSequences, "ctc_of_certain_labels", example("ctc-gradient-at-zero-cost"));
  add_problem(kGraphs, "convolution_f16_of_patches", example("compiled-convolution-stride-past-8"));
  add_problem(kGraphs, "convolution_f32_of_one_channel_with_bias",
              "cudnn.convolution_graph type=f32 n=2 c=1 h=1 w=1 k=1 bias=yes engines=each", Traits().acceptance());
  // Their examples name the heuristic's first choice by its number, which another release may not have.
  for (const Row& row : Rows{{"matmul_f16_with_gelu", "matmul-graph-rounds-before-gelu"},
                             {"matmul_f16_of_two_columns", "matmul-graph-rounds-partial-sums"}}) {
    const auto problems = [text = example(row.fields)] {
      return std::vector<Problem>{Problem::parse(text).with("algorithm", -1)};
    };
    add_problems(kGraphs, row.name, problems, Traits().acceptance());
  }
  add_problem(kGraphs, "convolution_f16_by_each_engine", example("fused-graph-rounds-intermediates"),
              Traits().acceptance());
});

const CaseTable kSamples([] {
  constexpr const char* kSequenceSearch = "libraries.cudnn.search_sequences";
  constexpr const char* kRealRnns = "libraries.cudnn.search_rnns";
  constexpr const char* kGraphSearch = "libraries.cudnn.search_graphs";
  add_pair_cases(kSequenceSearch, "cudnn.rnn|cudnn.ctc_loss", {96, 2e7});
  add_survey(kRealRnns, "real_narrow_rnns", "cudnn.rnn hidden<=256 algorithm!=persist_static", {20, 400});
  add_survey(kSequenceSearch, "real_wide_rnns", "cudnn.rnn hidden>256 algorithm=standard", {1, 24});
  add_survey(kSequenceSearch, "real_persistent_rnns", "cudnn.rnn algorithm=persist_static", {2, 40});
  add_survey(kSequenceSearch, "real_ctc_losses", "cudnn.ctc_loss", {3, 20});
  add_first_pair_cases(kGraphSearch, "cudnn.*_graph|cudnn.norm", {96, 3e7}, {4, 36});
  add_survey(kGraphSearch, "real_norms", "cudnn.norm", {2, 16});
  add_survey(kGraphSearch, "real_fused_graphs", "cudnn.*_graph", {2, 16});
});

}  // namespace
}  // namespace cuconform::cudnn
