// The fixed cases. Each graph costs a compilation, so one row has several features, and several kinds of data.

#include "fixtures/harness/gpu/problem_cases.hpp"
#include "src/base/text.hpp"

namespace cuconform::attention {
namespace {

struct Row {
  std::string name;
  std::string problem;           // without "attention."
  std::string data = "uniform";  // kinds, with spaces between
  Traits traits;
};

void add_rows(const std::string& group, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    const auto problems = [row] {
      return with_each({Problem::parse("attention." + row.problem)}, "data", split(row.data, ' '));
    };
    add_problems("libraries.attention." + group, row.name, problems, row.traits);
  }
}

const std::string kUniform = "uniform";
const std::string kHard = "uniform low_scores high_scores peaked rising";
const std::string kMasked = kHard + " masked";
const Traits kAcceptance = Traits().acceptance();
const Traits kMayFault = Traits().acceptance().isolated();

const CaseTable kForward([] {
  add_rows(
      "forward",
      {{"f16", "forward b=2 h_kv=3 s_q=128 s_kv=256 d=64 stats=bhs layout_q=bhsd layout_kv=bhsd layout_o=bhsd", kHard},
       {"bf16_causal_grouped", "forward type=bf16 b=2 h_kv=2 group=3 s_q=193 s_kv=193 d=128 mask=causal stats=bhs",
        kHard},
       {"f16_causal_fused_projection",
        "forward b=2 h_kv=3 s_q=259 s_kv=130 d=32 mask=causal layout_q=sbhd layout_kv=gaps layout_o=gaps offset=yes",
        kHard},
       {"bf16_window_head_256", "forward type=bf16 group=2 s_q=450 s_kv=450 d=256 mask=causal window=129", kHard},
       {"f16_padded_bottom_right",
        "forward b=5 h_kv=2 s_q=130 s_kv=391 d=64 mask=causal_bottom_right lengths=padded one_empty=yes stats=bhs",
        kHard},
       {"bf16_ragged_causal",
        "forward type=bf16 b=5 group=2 s_q=200 s_kv=200 d=128 mask=causal lengths=ragged stats=bsh", kHard},
       {"f16_biased", "forward b=2 h_kv=2 s_q=197 s_kv=520 d=64 bias=1hss stats=gaps", kMasked},
       {"f16_each_engine", "forward b=2 h_kv=2 s_q=200 s_kv=200 d=64 mask=causal stats=bhs engines=each"},
       {"causal_e4m3", "forward type=e4m3 b=2 h_kv=2 group=2 s_q=300 s_kv=300 d=128 mask=causal stats=bhs"},
       {"bf16_off_tile", "forward type=bf16 b=2 h_kv=2 s_q=197 s_kv=333 d=80 stats=bsh implementation=composite", kHard,
        kAcceptance},
       {"bf16_dropout", "forward type=bf16 b=2 h_kv=2 s_q=150 s_kv=150 d=64 bias=b1ss dropout=0.1 stats=bhs", kUniform,
        kAcceptance},
       {"bf16_latent", "forward type=bf16 h_kv=2 s_q=300 s_kv=300 d=192 d_v=128 mask=causal stats=bhs", kHard,
        kAcceptance},
       {"plain_e5m2", "forward type=e5m2 h_kv=2 s_q=128 s_kv=256 d=64", kUniform, kAcceptance}});
});

// One query, or a few, against a cache of keys.
const CaseTable kDecoding([] {
  add_rows(
      "decoding",
      {{"bf16_grouped", "forward type=bf16 b=2 h_kv=2 group=4 s_q=1 s_kv=1031 d=128 layout_kv=bhsd stats=bhs", kHard},
       {"f16_biased", "forward b=2 h_kv=4 s_q=1 s_kv=777 d=64 bias=b1ss", kMasked},
       {"bf16_paged_head_256", "forward type=bf16 b=3 group=8 s_q=1 s_kv=1000 d=256 lengths=paged", kHard},
       {"f16_few_keys", "forward b=2 h_kv=4 s_q=1 s_kv=40 d=64", kHard},
       {"f16_paged_bottom_right",
        "forward b=3 h_kv=2 s_q=70 s_kv=512 d=64 mask=causal_bottom_right lengths=paged page=64 layout_kv=bhsd", kHard,
        kAcceptance},
       {"bf16_each_engine", "forward type=bf16 b=2 h_kv=2 group=4 s_q=1 s_kv=700 d=128 engines=each", kUniform,
        kAcceptance}});
});

const CaseTable kBackward([] {
  add_rows(
      "backward",
      {{"f16_grouped", "backward h_kv=2 group=2 s_q=128 s_kv=256 d=128 layout_q=bhsd layout_kv=bhsd layout_o=bhsd",
        kHard},
       {"bf16_causal_grouped", "backward type=bf16 b=2 group=3 s_q=193 s_kv=193 d=128 mask=causal", kHard},
       {"bf16_window_head_256", "backward type=bf16 h_kv=2 s_q=230 s_kv=230 d=256 mask=causal window=129", kHard},
       {"f16_padded_bottom_right",
        "backward b=5 s_q=130 s_kv=391 d=64 mask=causal_bottom_right lengths=padded one_empty=yes stats=gaps", kHard},
       {"bf16_ragged_causal",
        "backward type=bf16 b=3 group=2 s_q=200 s_kv=200 d=80 mask=causal lengths=ragged stats=bsh", kHard},
       {"f16_biased", "backward b=2 s_q=97 s_kv=390 d=40 bias=1hss layout_grad=bhsd", kMasked},
       {"bf16_dropout", "backward type=bf16 b=2 h_kv=2 s_q=150 s_kv=150 d=64 bias=b1ss dropout=0.1"},
       {"causal_e4m3", "backward type=e4m3 b=2 h_kv=2 s_q=256 s_kv=256 d=128 mask=causal"},
       {"bf16_one_query", "backward type=bf16 b=2 h_kv=2 s_q=1 s_kv=300 d=64", kHard, kAcceptance},
       {"bf16_off_tile", "backward type=bf16 b=2 h_kv=2 s_q=197 s_kv=333 d=80 layout_grad=bhsd", kHard, kAcceptance},
       {"f16_causal_fused_projection",
        "backward b=2 h_kv=3 s_q=259 s_kv=130 d=32 mask=causal layout_q=gaps layout_kv=gaps layout_o=sbhd offset=yes",
        kHard, kAcceptance},
       {"f16_head_256", "backward h_kv=2 s_q=130 s_kv=130 d=256 mask=causal", kUniform, kAcceptance},
       {"bf16_latent", "backward type=bf16 h_kv=2 s_q=300 s_kv=300 d=192 d_v=128 mask=causal", kHard, kAcceptance},
       {"f16_each_engine", "backward b=2 h_kv=2 s_q=200 s_kv=200 d=64 mask=causal engines=each", kUniform,
        kAcceptance}});
});

const CaseTable kLong([] {
  add_rows(
      "long",
      {{"forward_bf16_causal_8192", "forward type=bf16 group=2 s_q=8192 s_kv=8192 d=128 mask=causal stats=bhs"},
       {"forward_f16_one_query_8191", "forward b=2 h_kv=2 group=4 s_q=1 s_kv=8191 d=128"},
       {"forward_bf16_many_heads", "forward type=bf16 b=9 h_kv=16 s_q=197 s_kv=197 d=64"},
       {"backward_bf16_causal_8192", "backward type=bf16 s_q=8192 s_kv=8192 d=64 mask=causal"},
       {"backward_f16_many_heads", "backward b=9 h_kv=16 s_q=130 s_kv=130 d=64", kUniform, kAcceptance},
       {"forward_f16_8129_head_256", "forward h_kv=2 s_q=8129 s_kv=8129 d=256", "uniform rising", kAcceptance},
       {"forward_bf16_window_8191", "forward type=bf16 h_kv=2 s_q=8191 s_kv=8191 d=128 mask=causal window=4096",
        kUniform, kAcceptance},
       {"forward_e4m3_4096", "forward type=e4m3 h_kv=2 s_q=4096 s_kv=4096 d=128 mask=causal", kUniform, kAcceptance},
       {"backward_f16_grouped_8129", "backward group=2 s_q=8129 s_kv=8129 d=128", kUniform, kAcceptance},
       {"backward_bf16_ragged_4096",
        "backward type=bf16 b=3 s_q=4096 s_kv=4096 d=128 mask=causal lengths=ragged stats=bsh", kUniform,
        kAcceptance}});
});

// The rows of a pass share one graph, which is compiled once.
const CaseTable kConditions([] {
  for (const std::string pass : {"forward", "backward"}) {
    const std::string small = pass + " type=bf16 b=2 group=2 s_q=70 s_kv=128 d=64 mask=causal stats=bhs";
    const bool is_backward = pass == "backward";
    add_rows("conditions", {{pass + "_in_a_graph", small + " condition=graph"},
                            {pass + "_at_page_end", small + " condition=page_end"},
                            {pass + "_in_threads", small + " condition=threads"},
                            {pass + "_twice", small + (is_backward ? " deterministic=yes" : "") + " condition=twice"},
                            {pass + "_again_and_again", pass + " s_q=5 s_kv=9 d=16 calls=1200", kUniform,
                             is_backward ? kAcceptance : Traits()}});
  }
  add_rows("leaks", {{"forward", "forward s_q=5 s_kv=9 d=16 condition=fresh_handles"}});
});

// The examples of the defect table. That of a captured graph reads freed memory, so what it does cannot be foreseen.
const CaseTable kDefects([] {
  add_rows(
      "defects",
      {{"backward_bf16_low_scores_192_keys", "backward type=bf16 s_q=192 s_kv=192 d=64", "low_scores"},
       {"backward_bf16_low_scores_one_query", "backward type=bf16 h_kv=2 s_q=1 s_kv=128 d=64", "low_scores"},
       {"backward_bias_of_one_row", "backward s_q=64 s_kv=128 d=64 bias=b11s"},
       {"backward_e4m3_70_queries", "backward type=e4m3 b=2 h_kv=2 s_q=70 s_kv=128 d=128"},
       {"backward_strided_statistics", "backward b=2 h_kv=2 s_q=70 s_kv=128 d=64 stats=bsh plan=1"},
       {"backward_ragged_head_256", "backward s_q=70 s_kv=130 d=256 lengths=ragged"},
       {"backward_ragged_gradients_of_another_layout",
        "backward b=2 s_q=1 s_kv=2 d=8 lengths=ragged layout_kv=gaps layout_grad=bshd", kUniform, kMayFault},
       {"backward_e4m3_ragged_grouped", "backward type=e4m3 b=2 group=2 s_q=64 s_kv=130 d=128 lengths=ragged", kUniform,
        kAcceptance},
       {"forward_dropout_one_query", "forward s_q=1 s_kv=257 d=64 dropout=0.5", kUniform, kMayFault},
       {"backward_dropout_one_query", "backward s_q=1 s_kv=257 d=128 dropout=0.5", kUniform, kAcceptance},
       {"forward_dropout_of_low_scores", "forward s_q=1 s_kv=257 d=128 dropout=0.5", "low_scores", kAcceptance},
       {"forward_statistics_of_one_key_with_bias", "forward b=2 s_q=2 s_kv=1 d=8 bias=b11s stats=bhs", kUniform,
        kAcceptance},
       {"forward_paged_statistics_with_bias", "forward b=2 group=2 s_q=1 s_kv=1 d=8 bias=1hss lengths=paged stats=bhs"},
       {"forward_ragged_statistics_one_query",
        "forward type=bf16 b=2 h_kv=2 group=4 s_q=1 s_kv=300 d=128 lengths=ragged stats=bsh"}});
});

}  // namespace
}  // namespace cuconform::attention
