// Files with several kernels, and what the course supplies.
#include "cli/grading.h"

using nlohmann::json;
using sgemm::replaced;

namespace {

const std::string kSmallShapes = "[correctness]\nshapes = [[32, 48, 16], [19, 21, 13]]\n";
const std::string kNoSimulator = "[limits]\noclgrind_seconds = 0\n";

std::string graded_case(const std::string& name) {
  return slurp(fixture("graded/" + name + ".cl"));
}

std::string kernels_of(const json& grade) {
  std::string text;
  for (const json& kernel : grade["kernels"])
    text += kernel["entry"].get<std::string>() + " " + kernel["status"].get<std::string>() + "; ";
  return text;
}

}  // namespace

TEST_CASE("a broken kernel does not hide behind a right one") {
  const Classroom room(kSmallShapes);
  room.hand_in("ann", graded_case("broken-second-kernel"));
  const json grade = room.grade()["ann"];
  CHECK_THAT(summary_of(grade), Has("ok 60.0"));
  CHECK(kernels_of(grade) == "plain ok; staged unsafe; ");
  CHECK_THAT(slurp(room.path("out/feedback/ann.html")),
             Has("staged: unsafe") && Has("kernel.cl:13: a data race"));
}

TEST_CASE("a fallback is judged as it would be alone, and the handout's kernel earns nothing") {
  const Classroom room("handout = 'handout.cl'\n" + kSmallShapes + kNoSimulator);
  const std::string both = graded_case("broken-second-kernel");
  const std::string handout = both.substr(0, both.find("__kernel void staged"));
  room.write("handout.cl", handout);
  room.hand_in("fallback", graded_case("fallback-kernel"));
  room.hand_in("hides",
               handout + replaced(replaced(handout, "plain", "own"), "e < K", "e + 1 < K"));
  room.hand_in("scratch", handout + replaced(replaced(handout, "plain(", "own(__global float* T, "),
                                             "e < K", "K > e"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["scratch"]), Has("refused null"));
  CHECK_THAT(summary_of(grades["fallback"]), Has("ok 60.0"));
  CHECK(kernels_of(grades["fallback"]) == "sgemm partial; rest ok; ");
  CHECK_THAT(summary_of(grades["hides"]), Has("wrong 0.0"));
  CHECK(kernels_of(grades["hides"]) == "own wrong; plain ok; ");
}

TEST_CASE("a rubric gives -D values, and points for each kernel that it requires") {
  const Classroom room(kSmallShapes + kNoSimulator +
                       "[defines]\nEDGE = 8\n[kernels]\nsgemm = 25\nvectors = 15\n");
  room.hand_in("one", graded_case("host-defines"));
  room.hand_in("renamed", replaced(graded_case("host-defines"), "sgemm", "tiled"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["one"]), Has("partial 25.0: vectors: the file has no kernel"));
  CHECK(kernels_of(grades["one"]) == "sgemm ok; vectors missing; ");
  CHECK_THAT(slurp(room.path("out/feedback/one.html")), Has("<td>8x8</td>"));
  CHECK_THAT(summary_of(grades["renamed"]), Has("missing null"));
  CHECK_THAT(grades["renamed"]["review"].dump(), Has("tiled may be meant"));
}

TEST_CASE("host code has its other kernels checked, and nobody pads for those who leave it out") {
  const Classroom room("host = true\n" + kSmallShapes + "padding = true\n" + kNoSimulator);
  room.hand_in("alone", replaced(replaced(graded_case("host-defines"), "EDGE", "8"),
                                 "if (y < M && x < N) ", ""));
  room.hand_in("hosted", slurp(fixture("host/pads.c")), "matmul.c");
  room.hand_in("hosted", Classroom::sample("multiples-only") +
                             replaced(replaced(Classroom::sample("one-per-item"), "sgemm", "spare"),
                                      "sum = 0.0f", "sum = 1.0f"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["hosted"]), Has("ok 60.0"));
  CHECK(kernels_of(grades["hosted"]) == "sgemm ok; spare wrong; ");
  const json& grade = grades["alone"];
  CHECK_THAT(summary_of(grade), Has("partial"));
  CHECK(grade["shapes"][1]["padded"] == false);
  CHECK_THAT(grade["review"].dump(), Has("runs host code and there is none"));
}

TEST_CASE("our doubt is never a student's zero") {
  const Classroom room(kSmallShapes + kNoSimulator);
  const std::string plain = Classroom::sample("one-per-item");
  room.hand_in("define", graded_case("host-defines"));
  room.hand_in("dialect",
               replaced(plain, "float sum", "if (M) { __local float own[4]; } float sum"));
  room.hand_in("signature", Classroom::sample("wrong-signature"));
  room.hand_in("wrapper", slurp(fixture("faults/calls-local-kernel.cl")));
  room.hand_in("choice", replaced(Classroom::sample("needs-zeroed-c"), "sgemm", "mm1") +
                             replaced(plain, "sgemm", "mm2"));
  room.hand_in("switch",
               replaced(slurp(fixture("styles/arg-alpha.cl")), " + arg_beta * C[r * ldc + c]",
                        "\n#ifdef HAS_C\n+ arg_beta * C[r * ldc + c]\n#endif\n"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["choice"]), Has("wrong null"));
  CHECK_THAT(summary_of(grades["switch"]), Has("wrong null"));
  CHECK_THAT(summary_of(grades["define"]), Has("build_error null") && Has("EDGE"));
  CHECK_THAT(summary_of(grades["dialect"]), Has("build_error null"));
  CHECK_THAT(summary_of(grades["signature"]), Has("refused null"));
  // What it computes is up to the driver.
  CHECK_THAT(summary_of(grades["wrapper"]) + grades["wrapper"]["review"].dump(),
             Has("ok 60.0") || (Has(" null") && Has("calls the kernel staged")));
}

TEST_CASE("a student's manifest has steps, but can neither pad nor bring a forbidden word") {
  const Classroom room("forbidden = ['native_*']\n" + kSmallShapes + kNoSimulator);
  room.hand_in("steps", slurp(fixture("steps/split-k.cl")));
  room.hand_in("steps", slurp(fixture("steps/split-k.toml")), "kernel.toml");
  room.hand_in("pads", Classroom::sample("multiples-only"));
  room.hand_in("pads", "pad = 32", "kernel.toml");
  room.hand_in("hides",
               replaced(Classroom::sample("one-per-item"), "sum = 0.0f", "sum = SINE(0.0f)"));
  room.hand_in("hides", "defines = {SINE = 'native_sin'}", "kernel.toml");
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["steps"]), Has("ok 60.0"));
  CHECK(kernels_of(grades["steps"]) == "partial ok; ");
  CHECK_THAT(summary_of(grades["pads"]), Has("right only on tile multiples"));
  CHECK_THAT(summary_of(grades["hides"]), Has("build_error"));
}
