// Usage: nvrtc_compile FILE [OPTION]...
// Compiles a file with whichever NVRTC this is linked with, and prints the PTX.

#include <nvrtc.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

int main(int count, char** words) {
  std::ifstream file(words[1]);
  const std::string source(std::istreambuf_iterator<char>(file), {});
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), words[1], 0, nullptr, nullptr);
  const bool compiled = nvrtcCompileProgram(program, count - 2, words + 2) == NVRTC_SUCCESS;
  size_t size = 1;
  (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
  std::string text(size, '\0');
  (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text.data());
  (compiled ? std::cout : std::cerr) << text.c_str();
  return compiled ? 0 : 1;
}
