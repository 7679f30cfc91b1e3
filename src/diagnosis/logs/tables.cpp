#include "src/diagnosis/logs/tables.hpp"

#include "src/base/json.hpp"
#include "src/base/lists.hpp"
#include "src/base/text.hpp"
#include "src/diagnosis/tables/tables.hpp"

namespace cuconform::logs {
namespace {

using Strings = std::vector<std::string>;

Strings strings(const Json& row, const std::string& field) { return row.value(field, Strings()); }

// With each <name> replaced by the entries of that list.
Strings texts(const Json& row, const std::string& field, const WordLists& lists) {
  Strings all;
  for (const std::string& text : strings(row, field)) {
    const bool is_list = starts_with(text, "<") && ends_with(text, ">");
    append(all, is_list ? lists.at(text.substr(1, text.size() - 2)) : Strings{text});
  }
  return all;
}

Rule read_rule(const Json& row, const Json& common, const WordLists& lists, PhraseBook& phrases) {
  Rule rule;
  Finding& finding = rule.finding;
  row.at("code").get_to(finding.code);
  row.at("summary").get_to(finding.summary);
  finding.severity =
      static_cast<Severity>(index_of({"error", "warning", "note"}, row.value("severity", "error"), "severity"));
  rule.ranks_as = row.value("ranks_as", finding.code);
  Strings fix = strings(row, "fix");
  if (row.contains("advice")) append(fix, common.at("advice").at(row.at("advice").get<std::string>()).get<Strings>());
  finding.fix = join(fix, "\n");
  if (finding.severity == Severity::kError) {
    finding.blocks = row.value("blocks", strings(common.at("blocks"), finding.code));
  }
  Context context = {texts(row, "not_on_line", lists), texts(row, "not_after", lists), texts(row, "on_line", lists),
                     texts(row, "near", lists), texts(row, "about", lists)};
  append(context.not_on_line, strings(common, "not_on_line"));
  rule.seen = phrases.add(row.at("seen"), context);
  for (const char* field : {"with", "also"}) {
    if (row.contains(field)) rule.with.push_back(phrases.add(row.at(field)));
  }
  rule.unless = phrases.add(strings(row, "unless"));
  rule.quote = phrases.add(strings(row, "quote"));
  rule.when = strings(row, "when");
  rule.leads_to = strings(row, "leads_to");
  rule.vague = row.value("vague", false);
  const std::string causes = row.value("follows", common.at("follows").value(rule.ranks_as, ""));
  if (!causes.empty()) common.at("causes").at(causes).get_to(rule.follows);
  return rule;
}

Tables read_tables() {
  const Json common = read_table("log_common.json");
  const auto lists = read_table("log_words.json").get<WordLists>();
  Tables all{PhraseBook(lists), {}, {}};
  for (const Json& phrases : common.at("facts")) all.facts.push_back(all.phrases.add(phrases));
  for (const std::string& name : strings(common, "rules")) {
    for (const Json& row : read_table(name)) all.rules.push_back(read_rule(row, common, lists, all.phrases));
  }
  return all;
}

}  // namespace

const Tables& tables() {
  static const Tables all = read_tables();
  return all;
}

}  // namespace cuconform::logs
