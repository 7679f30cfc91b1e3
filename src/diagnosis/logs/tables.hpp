#pragma once

// The tables src/diagnosis/tables/log_*.json. The head of log_common.json describes their fields.

#include <string>
#include <vector>

#include "src/diagnosis/finding.hpp"
#include "src/diagnosis/logs/phrase_book.hpp"

namespace cuconform::logs {

// The size_t fields are groups of the phrase book.
struct Rule {
  Finding finding;       // its summary, fix and blocks may name values, as {gpu}
  std::string ranks_as;  // the code by which other rules know it
  size_t seen = 0;
  std::vector<size_t> with;
  size_t unless = 0;
  size_t quote = 0;
  std::vector<std::string> when;
  bool vague = false;
  std::vector<std::string> follows;   // the codes that hide a vague rule; empty for all
  std::vector<std::string> leads_to;  // the codes of errors that confirm a warning
};

struct Tables {
  PhraseBook phrases;
  std::vector<size_t> facts;  // the most trusted first
  std::vector<Rule> rules;    // causes before their effects
};

const Tables& tables();

}  // namespace cuconform::logs
