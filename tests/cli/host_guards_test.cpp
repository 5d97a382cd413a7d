#include "base/strings.h"
#include "cli/grading.h"

using nlohmann::json;
using sgemm::replaced;

namespace {

const std::string kGuardedRubric =
    "host = true\n[correctness]\nshapes = [[32, 48, 16], [35, 21, 19], [7, 5, 3]]\n"
    "[penalties]\noverrun = 0\n";

std::string host_fixture(const std::string& name) { return slurp(fixture("host/" + name)); }

void hand_in_both(const Classroom& room, const std::string& id, const std::string& kernel,
                  const std::string& host = host_fixture("rounds_up.c")) {
  room.hand_in(id, kernel);
  room.hand_in(id, host, "matmul.c");
}

std::string stored_records(const Classroom& room) {
  std::string text;
  for (const auto& file : std::filesystem::recursive_directory_iterator(room.path("out"))) {
    if (file.path().extension() == ".jsonl") text += slurp(file.path());
  }
  return text;
}

}  // namespace

TEST_CASE("a kernel with host code is told of its edges as it would be alone") {
  const Classroom room(kGuardedRubric);
  hand_in_both(room, "extra-rows", host_fixture("extra_rows.cl"));
  hand_in_both(room, "no-edges", host_fixture("no_edges.cl"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["extra-rows"]),
             Has("partial 60.0") && Has("wrote out of bounds at C[735]") && Has("kernel.cl:12"));
  CHECK_THAT(summary_of(grades["no-edges"]),
             Has("partial 20.0: right only on tile multiples (M, N and K multiples of 16)") &&
                 Has("A missing edge check") && Has("kernel.cl:7") &&
                 Has("between two work-groups"));
  CHECK_THAT(stored_records(room), Has("Oclgrind did not simulate 7x5x3") &&
                                       Has(R"("settings":"sgemm, global 32x48, local 16x16")"));
}

TEST_CASE("host code's overruns and empty grids are named without Oclgrind") {
  const Classroom room(kGuardedRubric + "[limits]\noclgrind_seconds = 0\n");
  const std::string host = host_fixture("rounds_up.c");
  const std::string right = host_fixture("any_grid.cl");
  hand_in_both(room, "far", replaced(right, "C[y * N + x]", "C[y * N + x + 9000000]"));
  hand_in_both(room, "empty", right, replaced(host, "up(N)", "up(N / 8)"));
  hand_in_both(room, "exits", right,
               replaced(replaced(host, "up(N)", "up(N / 8)"), "  clEnqueueRead",
                        "  if (N < 8) exit(1);\n  clEnqueueRead"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["far"]), Has("unsafe 0.0") && Has("megabytes out of the bounds"));
  for (const char* id : {"empty", "exits"}) {
    CHECK_THAT(summary_of(grades[id]), Has("partial 40.0") && Has("on 7x5x3: no work-item ran") &&
                                           Has("global 0x16") && !Has("A wrong index"));
    CHECK_THAT(grades[id]["causes"][0].get<std::string>(), Has("No work-item ran on 7x5x3"));
  }
}
