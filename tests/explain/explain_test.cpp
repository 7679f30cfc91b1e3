#include "src/diagnosis/explain.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "src/base/json.hpp"
#include "src/base/lists.hpp"
#include "src/base/system/text_file.hpp"
#include "src/base/text.hpp"
#include "tests/support/needs_posix.hpp"
#include "tests/support/program.hpp"

namespace cuconform {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Example {
  std::string name;
  std::string first_finding;
  std::vector<std::string> says;
  std::string log;
  bool needs_whole_lines = false;
};

std::vector<Example> read_examples(const std::string& file) {
  std::vector<Example> examples;
  for (const std::string& line : split_lines(read_file(test::test_file("explain/" + file), kMebibyte))) {
    if (starts_with(line, "=== ")) {
      examples.push_back({line.substr(4)});
    } else if (examples.empty() || (examples.back().log.empty() && starts_with(line, "from "))) {
      continue;
    } else if (examples.back().log.empty() && starts_with(line, "-> ")) {
      examples.back().first_finding = line.substr(3);
    } else if (line == "needs whole lines") {
      examples.back().needs_whole_lines = true;
    } else if (starts_with(line, "says ")) {
      examples.back().says.push_back(line.substr(5));
    } else {
      examples.back().log += line + "\n";
    }
  }
  return examples;
}

std::vector<Example> examples_in(const std::string& folder) {
  const std::set<fs::path> files(fs::directory_iterator(test::test_file("explain/" + folder)), {});
  std::vector<Example> examples;
  for (const fs::path& file : files) append(examples, read_examples(folder + "/" + file.filename().string()));
  return examples;
}

std::vector<std::string> headings(std::string_view log) {
  std::vector<std::string> found;
  for (const Finding& finding : explain_log(log)) found.push_back(name(finding.severity) + " " + finding.code);
  return found;
}

std::string wrapped(const std::string& log, size_t width) {
  std::string result;
  for (const std::string& line : split_lines(log)) {
    for (size_t at = 0; at < line.size(); at += width) result += line.substr(at, width) + "\n";
  }
  return result;
}

// As Windows PowerShell's > saves it.
std::string as_utf16(const std::string& log) {
  std::string bytes = "\xFF\xFE";
  for (const char16_t unit : fs::u8path(replace_all(log, "\n", "\r\n")).u16string()) {
    bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  }
  return bytes;
}

// As CI systems, docker, MSBuild, the journal, the kernel and launchers label lines. @ is a number that grows.
const std::vector<std::string> kLabels = {"2026-01-05T10:11:12.@Z ",
                                          "build\tCompile\t2026-01-05T10:11:@Z ",
                                          "#12 3.@ ",
                                          "worker-1  | ",
                                          "3>",
                                          "Jan 05 10:11:12 node app[@]: ",
                                          "[  @.5] ",
                                          "[rank@]: ",
                                          "[1,@]<stderr>:",
                                          "(Worker pid=@) ",
                                          "> "};

std::string labelled(const std::string& log, const std::string& label) {
  std::string result;
  int number = 998;
  for (const std::string& line : split_lines(log))
    result += replace_all(label, "@", std::to_string(++number)) + line + "\n";
  return result;
}

std::string as_notebook(const std::string& log, bool one_string) {
  Json text = Json::array();
  for (const std::string& line : split_lines(log)) text.push_back("\x1B[31m" + line + "\n");
  const Json output = {{"text", one_string ? Json(log) : text}};
  const Json cell = {{"outputs", {output}}, {"source", {"# On cudaErrorSystemNotReady, wait.\n", "run()"}}};
  return Json{{"cells", {cell}}}.dump(1, ' ', one_string);
}

std::string example_name(const testing::TestParamInfo<Example>& info) { return info.param.name; }
void PrintTo(const Example& example, std::ostream* out) { *out << example.name; }

class Failure : public testing::TestWithParam<Example> {};

TEST_P(Failure, GivesItsCauseFirstHoweverItWasSaved) {
  const std::string& log = GetParam().log;
  const std::vector<std::string> found = headings(log);
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found[0], GetParam().first_finding);
  const Finding first = explain_log(log)[0];
  EXPECT_NE(first.fix, "");
  for (const std::string& text : GetParam().says) EXPECT_THAT(describe(first), HasSubstr(text));

  EXPECT_EQ(headings(replace_all(log, "\n", "\r\n")), found);
  EXPECT_EQ(headings(replace_all(log, " ", "\x1B[0m \x1B[01;31m\x1B[K")), found);
  EXPECT_EQ(headings(decode_text(as_utf16("Größe: 正在编译\n" + log + "Ошибка сборки\n"))), found);
  EXPECT_EQ(headings(decode_text("\xB4\xED\xCE\xF3 Gr\xF6\xDF" + log)), found);
  for (const size_t width : {72, 80, 100, 120}) {
    if (GetParam().needs_whole_lines) break;
    EXPECT_EQ(headings(wrapped(log, width)).at(0), found[0]) << width;
  }
  for (const std::string& label : kLabels) EXPECT_EQ(headings(labelled(log, label)), found) << label;
  for (const bool one_string : {false, true}) EXPECT_EQ(headings(as_notebook(log, one_string)), found) << one_string;
}

INSTANTIATE_TEST_SUITE_P(Logs, Failure, testing::ValuesIn(read_examples("failures.txt")), example_name);
INSTANTIATE_TEST_SUITE_P(Reported, Failure, testing::ValuesIn(examples_in("reported")), example_name);
INSTANTIATE_TEST_SUITE_P(Written, Failure, testing::ValuesIn(read_examples("written_failures.txt")), example_name);

class Harmless : public testing::TestWithParam<Example> {};

TEST_P(Harmless, RaisesNoAlarm) {
  for (const Finding& finding : explain_log(GetParam().log)) {
    EXPECT_EQ(finding.severity, Severity::kNote) << describe(finding);
  }
}

INSTANTIATE_TEST_SUITE_P(Logs, Harmless, testing::ValuesIn(examples_in("harmless")), example_name);

TEST(Explain, LeavesOutWhatFollowsFromTheCause) {
  EXPECT_THAT(headings("Failed to initialize NVML: Driver/library version mismatch\n"
                       "CUDA error: no CUDA-capable device is detected\nCUDNN_STATUS_NOT_INITIALIZED\n"),
              ElementsAre("error driver-mismatch"));
}

TEST(Explain, NamesCausesThatAreIndependent) {
  EXPECT_THAT(headings("cuDNN Environment : FAILED (Unable to find the 'NVIDIA_CUDNN' environment variable.)\n"
                       "Basic Code Generation : FAILED\n"),
              ElementsAre("error library-missing", "error codegen-failed"));
  EXPECT_THAT(headings("nvcc: command not found\nno CUDA-capable device is detected\n"),
              ElementsAre("error no-toolkit", "error no-gpu"));
  EXPECT_THAT(headings("no CUDA-capable device is detected\nnvcc fatal : Unknown option '-Wall'\n"),
              ElementsAre("error no-gpu", "error codegen-failed"));
  EXPECT_THAT(explain_log("libcufft.so.11 => not found\nlibcurand.so.10 => not found\n").at(0).evidence,
              HasSubstr("line 2: libcurand"));
}

TEST(Explain, ReadsAMessageOfSeveralLabelledLines) {
  const std::string log =
      "Found GPU0 which is of cuda capability 12.1.\n"
      "  Minimum and Maximum cuda capability supported by this version of PyTorch is\n"
      "  (8.0) - (12.0)\n";
  for (const std::string& label : kLabels) {
    EXPECT_THAT(headings(labelled(log, label)), ElementsAre("warning gpu-too-new")) << label;
  }
  EXPECT_THAT(headings("CUDA driver is a\nreal library, not a stub library\n"), IsEmpty());
}

TEST(Explain, ReadsDockersJsonAndKeepsItsLineNumbers) {
  const std::string log = R"({"log":"one\ntwo\n","stream":"stdout"}
{"log":"CUDA driver is a\n","stream":"stderr"}
{"log":"stub library\n","stream":"stderr"})";
  EXPECT_THAT(explain_log(log).at(0).evidence, testing::StartsWith("line 2: "));
}

TEST(Explain, GivesTheSameWhereverALogIsCut) {
  const std::vector<Example> examples = read_examples("failures.txt");
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    const auto filler = [&] { return std::string(random() % 9000, 'x') + std::string(random() % 50, '\n'); };
    std::string log;
    for (int part = 0; part < 5; ++part) log += filler() + "\n" + examples[random() % examples.size()].log;
    size_t at = 0;
    const auto next_piece = [&] {
      std::string piece = log.substr(at, 1 + random() % 300);
      at += piece.size();
      return piece;
    };
    EXPECT_EQ(Json(explain_pieces(next_piece)), Json(explain_log(log)));
  }
}

TEST(Explain, ReadsWhatTheLoaderAndTheCompilerSayInOtherLanguages) {
  EXPECT_THAT(headings("ImportError: libcublas.so.9.0: 无法打开共享对象文件"), ElementsAre("error library-missing"));
  EXPECT_THAT(headings("a.cpp:1:10: 致命错误：cuda_runtime.h：没有那个文件或目录"), ElementsAre("error no-toolkit"));
  EXPECT_THAT(headings("Fehler: cudnn.h: Datei oder Verzeichnis nicht gefunden"), ElementsAre("error library-missing"));
  EXPECT_THAT(headings("libcuda.so.1: Ne peut ouvrir le fichier d'objet partagé"), ElementsAre("error no-driver"));
}

TEST(Explain, AMissingLibraryBlocksOnlyItsOwnPart) {
  EXPECT_THAT(explain_log("libcudnn_ops.so.9: cannot open shared object file").at(0).blocks, ElementsAre("cudnn"));
  EXPECT_THAT(explain_log("fatal error: NvInfer.h: No such file or directory").at(0).blocks, ElementsAre("tensorrt"));
  EXPECT_THAT(explain_log("libcurand.so.10: cannot open shared object file").at(0).blocks, IsEmpty());
}

TEST(Explain, FindsTheCauseInOneVeryLongLineAndQuotesLittleOfIt) {
  const std::string padding(kMebibyte, 'x');
  const Finding finding = explain_log("\n\n" + padding + " cudaErrorStubLibrary " + padding).at(0);
  EXPECT_THAT(finding.evidence, testing::StartsWith("line 3: ...xxx"));
  EXPECT_LT(finding.evidence.size(), 400U);
}

TEST(Explain, DamagedLogsGiveWholeFindings) {
  const std::vector<Example> examples = read_examples("failures.txt");
  std::mt19937 random(4);
  size_t findings = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string log = examples[random() % examples.size()].log + examples[random() % examples.size()].log;
    const std::string damage("\0\n\r\x1B[{}'.9\xFF\xE2\"\\", 14);
    for (int edit = 0; edit < 4; ++edit)
      log.insert(random() % log.size(), random() % 12, damage[random() % damage.size()]);
    log.resize(1 + random() % log.size());
    for (const Finding& finding : explain_log(log)) {
      ++findings;
      EXPECT_THAT(finding.evidence, testing::StartsWith("line "));
      EXPECT_FALSE(contains(finding.summary + finding.fix, "{")) << describe(finding);
    }
  }
  EXPECT_GT(findings, 300U);
}

ProcessResult explain_file(const std::string& content, std::vector<std::string> arguments = {}) {
  const TemporaryFolder folder;
  write_file(folder.path() / "log", content);
  arguments.insert(arguments.begin(), {"explain", (folder.path() / "log").string()});
  return test::run_cuconform(arguments);
}

TEST(ExplainCommand, PrintsJsonAndFailsOnAnError) {
  const ProcessResult result = explain_file("\xFF cudaErrorSystemNotReady\n", {"--json"});
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.output, HasSubstr(R"("code": "fabric-manager")"));
}

TEST(ExplainCommand, ReadsUtf16ThatIsMostlyChinese) {
  std::string log;
  for (int line = 0; line < 5; ++line) log += "正在生成代码，已完成生成项目的操作 - 失败。\n";
  log += "正在编译 nvcc fatal   : Cannot find compiler 'cl.exe' in PATH\n";
  const ProcessResult result = explain_file(as_utf16(log));
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.output, HasSubstr("line 6: 正在编译 nvcc fatal"));
  EXPECT_EQ(result.output, explain_file(log).output);
  EXPECT_THAT(explain_file(as_utf16("")).output, HasSubstr("is empty"));
}

TEST(ExplainCommand, CountsLinesThroughALongLogInEachEncoding) {
  // The first piece of each ends between CR and LF.
  for (const std::string& saved : {std::string(kMebibyte - 1, 'x') + "\r\n\r\ncudaErrorStubLibrary",
                                   as_utf16(std::string(kMebibyte / 2 - 2, 'x') + "\n\ncudaErrorStubLibrary")}) {
    EXPECT_THAT(explain_file(saved).output, HasSubstr("line 3: cudaErrorStubLibrary"));
  }
}

TEST(ExplainCommand, ReadsStandardInput) {
  NEEDS_POSIX();
  const std::string program = test::cuconform_command({}).arguments[0];
  const ProcessResult result = run_process({{"sh", "-c", "echo 'CUDA error 804' | \"$0\" explain -", program}});
  EXPECT_THAT(result.output, HasSubstr("error forward-compat-unsupported"));
}

TEST(ExplainCommand, SaysWhenItKnowsNoCause) {
  const ProcessResult result = explain_file("Segmentation fault\n");
  EXPECT_EQ(result.code, 0);
  EXPECT_THAT(result.output, HasSubstr("No known cause"));
}

TEST(ExplainCommand, RefusesWhatIsNoLog) {
  std::mt19937 random(1);
  std::string noise(20000, 0);
  for (char& byte : noise) byte = static_cast<char>(random());
  for (const std::string& content : {std::string(), std::string("\177ELF cudaErrorStubLibrary"), noise}) {
    const ProcessResult result = explain_file(content);
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.output, HasSubstr(content.empty() ? "is empty" : "is not text"));
  }
  EXPECT_THAT(test::run_cuconform({"explain", "no-such.log"}).output, HasSubstr("cannot read no-such.log"));
}

}  // namespace
}  // namespace cuconform
