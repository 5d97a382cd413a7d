#include "host/replay.h"

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "intake/screening.h"
#include "io/text.h"

namespace sgemm::grader {
namespace {

// A -D would be out of the screen's reach, so it becomes a line. Of the rest, only OpenCL's own
// switches stay.
ScriptProgram screened_program(const ScriptProgram& program, const Rubric& rubric, Source& source) {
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

Contender launches_of(HostPerformer& host, const Shape& shape, const Rubric& rubric) {
  Contender launches{.name = "its launches",
                     .engine = Engine::script,
                     .built_in = false,
                     .script = host.trace(shape)};
  try {
    for (ScriptProgram& program : launches.script.programs)
      program = screened_program(program, rubric, launches.source);
  } catch (const InputError& error) {
    throw KernelFault(Status::refused, error.what());
  }
  return launches;
}

}  // namespace sgemm::grader
