#include "check/host_code/traced_launches.h"

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

// A -D would be out of the screen's reach, so it becomes a line. Of the rest, only OpenCL's own
// switches stay.
TracedProgram screened_program(const TracedProgram& program, const Rubric& rubric, Source& source) {
  constexpr std::string_view kSwitchLetters = "abcdefghijklmnopqrstuvwxyzCL0123456789-=.";
  std::string defines;
  std::string options;
  for (const std::string& word :
       split(replaced(replaced(decode_text(program.options), "\n", " "), "-D ", "-D"), ' ')) {
    if (word.starts_with("-D")) {
      const size_t equals = word.find('=');
      defines += formatted(
          "#define {} {}\n", word.substr(2, equals - 2),
          equals == std::string::npos ? "1" : replaced(word.substr(equals + 1), "\"", ""));
    } else if (word.starts_with("-cl-") &&
               word.find_first_not_of(kSwitchLetters) == std::string::npos) {
      options += " " + word;
    }
  }
  source =
      screen(Source::of("the program", defines + decode_text_file(program.source, "the program")),
             rubric.forbidden);
  return {source.text(), options};
}

}  // namespace

Candidate launches_of(HostExecutor& host, const Shape& shape, const Rubric& rubric) {
  Candidate launches{.name = "its launches",
                     .engine = Engine::trace,
                     .built_in = false,
                     .trace = host.trace(shape)};
  try {
    for (TracedProgram& program : launches.trace.programs)
      program = screened_program(program, rubric, launches.source);
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, error.what());
  }
  return launches;
}

}  // namespace sgemm::grader
