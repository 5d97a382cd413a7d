#include "base/strings.h"
#include "intake/code/fingerprint.h"
#include "intake/code/screening.h"
#include "support/property.h"
#include "support/scratch.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

std::string screened(const std::string& text) {
  return screen(Source::of("k.cl", text), {}).text();
}

}  // namespace

TEST_CASE("no spelling of an include reaches the compiler") {
  for (const char* text :
       {"#include <x>", " # /* a\n b */ include_next \"x\"", "%:import \"x\"", "?\?=include X",
        "#inc?\?/\nlude <x>", "#inc\\ \nlude <x>", "/* */ #\u2003include <x>",
        "#\\u00a0include <x>", "#embed \"x\"", "char* s = \"/*\";\n#include <x>\n// */"}) {
    INFO(text);
    CHECK_THAT(screened(text), Has("#error") && !Has("<x>") && !Has("\"x\"") && !Has(" X"));
  }
  for (const char* text : {"// #include <x>", "/*\n#include <x>\n*/", "// a \\\n#include <x>",
                           "#define S(include) #include", "char* s = \"#include <x>\";"}) {
    INFO(text);
    CHECK_THAT(screened(text), !Has("#error"));
  }
}

TEST_CASE("normal text keeps its lines, and has nothing left for a compiler to join") {
  check_property(2000, [] {
    const std::vector<std::string> parts = {"\\", "\n", "?", "?\?/", "=",  "/",  "*", "\"",
                                            "'",  " ",  "a", "#",    "/*", "*/", "//"};
    std::string text;
    for (int64_t i = pick(0, 24); i > 0; i--) text += parts[pick(0, std::ssize(parts) - 1)];
    text += "\n";
    const std::string normal = normalize(text);
    RC_ASSERT(std::ranges::count(normal, '\n') == std::ranges::count(text, '\n'));
    RC_ASSERT(!contains(normal, "?\?/") && !contains(normal, "?\?="));
    for (const std::string& line : split(normal, '\n')) RC_ASSERT(!trim(line).ends_with('\\'));
  });
}

TEST_CASE("fingerprints ignore names, comments and spacing, and nothing else") {
  const std::string kernel = slurp(fixture("submissions/literal-tile.cl"));
  std::string disguised = replaced(replaced(kernel, "sum", "acc"), "\n", " // mine\n\n");
  disguised = replaced(replaced(disguised, "__global ", "global  "), "sgemm", "product");
  disguised = replaced(disguised, "(int k = 0; k < 32; k++)", "(int q = 0; q < 32; q++)");
  disguised = replaced(disguised, "[k] * b[k]", "[q] * b[q]");
  CHECK(fingerprint(disguised) == fingerprint(kernel));
  for (const auto& [from, to] :
       {std::pair{"32", "16"}, {"row + 8", "col + 8"}, {"get_local_id", "get_global_id"}})
    CHECK(fingerprint(replaced(kernel, from, to)) != fingerprint(kernel));
}
