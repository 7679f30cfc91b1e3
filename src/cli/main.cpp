#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

#include "src/cli/subcommand.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#endif

namespace cuconform::cli {
namespace {

// The same bytes on every system: UTF-8, with LF alone.
void set_up_streams() {
#ifdef _WIN32
  for (FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });
#endif
}

void add_option(CLI::App& app, const Option& option) {
  if (option.takes == Option::Takes::kNothing) {
    app.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* added = app.add_option(option.name)->description(option.help);
  if (option.takes == Option::Takes::kOneOrNone) added->expected(0, 1);
  if (option.takes == Option::Takes::kMany) added->expected(1, -1)->allow_extra_args();
  added->required(option.name[0] != '-' && option.takes != Option::Takes::kOneOrNone);
}

Arguments given_to(const CLI::App& app) {
  std::map<std::string, std::vector<std::string>> given;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) given[option->get_name()] = option->results();
  }
  return Arguments(given);
}

int run(int argc, char** argv) {
  set_up_streams();
  CLI::App app("Says whether a CUDA stack is right, and if not, why and how to fix it.", "cuconform");
  app.set_version_flag("--version", "cuconform " CUCONFORM_VERSION);
  app.require_subcommand(1);
  app.failure_message(CLI::FailureMessage::help);
  for (const auto& entry : subcommands()) {
    const Subcommand& subcommand = entry.second;
    CLI::App* added = app.add_subcommand(subcommand.name, subcommand.help);
    if (subcommand.help.empty()) added->group("");
    for (const Option& option : subcommand.options) add_option(*added, option);
    add_option(*added, {"--json", Option::Takes::kNothing, "Print JSON"});
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kGood : kBadInput;
  }
  const CLI::App& chosen = *app.get_subcommands().at(0);
  return subcommands().at(chosen.get_name()).run(given_to(chosen));
}

}  // namespace
}  // namespace cuconform::cli

int main(int argc, char** argv) {
  try {
    return cuconform::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cuconform: " << error.what() << '\n';
    return cuconform::cli::kBadInput;
  }
}
