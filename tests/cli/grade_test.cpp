#include <csignal>

#include "base/strings.h"
#include "cli/browser.h"
#include "cli/grading.h"
#include "support/processes.h"

using nlohmann::json;
using sgemm::replaced;

namespace {

const std::string kShapes = "[correctness]\nshapes = [[64, 96, 32], [37, 21, 45]]\n";
const std::string kUnevenPoints = kShapes + "points = [40, 20]\n[penalties]\nrace = 0.25\n";
const std::string kNoOclgrind = "[limits]\noclgrind_seconds = 0\n";

std::string plain() { return Classroom::sample("one-per-item"); }

std::string plain_with(const std::string& statement) {
  return replaced(plain(), "float sum = 0.0f;", "float sum = 0.0f; " + statement);
}

}  // namespace

TEST_CASE("a kernel that is right only on tile multiples gets those shapes' points") {
  const Classroom room(kUnevenPoints);
  for (const char* name : {"cp949-crlf", "multiples-only", "early-return"})
    room.hand_in_sample(name);
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["cp949-crlf"]), Has("ok 60.0"));
  CHECK(grades["cp949-crlf"]["launch"]["local"] == json{16, 16});
  CHECK(grades["cp949-crlf"]["unchecked"].empty());
  CHECK_THAT(summary_of(grades["multiples-only"]),
             Has("partial 40.0: right only on tile multiples (M, N and K multiples of 32)") &&
                 Has("missing edge check"));
  CHECK_THAT(slurp(room.path("out/feedback/multiples-only.html")),
             Has("A worked example") && Has("<pre>1x1x1: "));
  CHECK_THAT(grades["multiples-only"]["causes"][0], Has("kernel.cl:18: A missing edge check"));
  CHECK_THAT(summary_of(grades["early-return"]),
             Has("partial 40.0") && Has("kernel.cl:11: only some work-items"));
}

TEST_CASE("a wrong kernel gets no points, and its likely cause") {
  const Classroom room(kShapes + kNoOclgrind);
  for (const char* name : {"needs-zeroed-c", "low-precision", "nan-corner"})
    room.hand_in_sample(name);
  room.hand_in("whole-sum", replaced(plain(), "float sum = 0.0f", "int sum = 0"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["needs-zeroed-c"]), Has("wrong 0.0") && Has("assumed to be zero"));
  CHECK_THAT(summary_of(grades["low-precision"]), Has("wrong 0.0") && Has("Precision is lowered"));
  CHECK_THAT(slurp(room.path("out/feedback/nan-corner.html")), Has("<rect class="));
  CHECK_THAT(summary_of(grades["whole-sum"]), Has("wrong 0.0") && Has("Precision is lowered"));
}

TEST_CASE("an unsafe kernel loses the rubric's share, and is shown the line") {
  const Classroom room(kUnevenPoints);
  for (const char* name : {"wrong-stride", "reads-past-end", "missing-barrier"})
    room.hand_in_sample(name);
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["wrong-stride"]), Has("unsafe 0.0") && Has("wrong stride"));
  CHECK_THAT(summary_of(grades["reads-past-end"]),
             Has("unsafe 30.0") && Has("kernel.cl:5: a read outside"));
  CHECK_THAT(summary_of(grades["missing-barrier"]),
             Has("unsafe 45.0: kernel.cl:11: a data race") && Has("kernel.cl:8"));
}

TEST_CASE("each shape gets a launch under which the kernel is right, or a person is asked") {
  const Classroom room(kUnevenPoints);
  room.hand_in("no-edge-test", replaced(plain(), "if (i >= M || j >= N) return;", ""));
  room.hand_in("two-kernels",
               Classroom::sample("multiples-only") + replaced(plain(), "sgemm", "any_size"));
  room.hand_in("unclear", slurp(fixture("faults/diagonal-only.cl")));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["no-edge-test"]), Has("ok 60.0"));
  CHECK(grades["no-edge-test"]["shapes"][0]["launch"]["local"] == json{16, 16});
  CHECK(grades["no-edge-test"]["shapes"][1]["launch"]["local"] == json{1, 1});
  CHECK_THAT(grades["no-edge-test"]["notes"].dump(), Has("fit C exactly"));
  CHECK_THAT(summary_of(grades["two-kernels"]), Has("ok 60.0"));
  CHECK_THAT(grades["two-kernels"]["notes"].dump(),
             !Has("fit C exactly") && Has("any_size ran in place of sgemm, which is unsafe there"));
  CHECK_THAT(grades["two-kernels"]["shapes"][1]["launch"]["options"], Has("--entry any_size"));
  CHECK_THAT(summary_of(grades["unclear"]),
             Has("no_launch null") && Has("put a manifest") && !Has("--local"));
  CHECK(json::parse(slurp(room.path("out/grades.json")))["review"] == json::array({"unclear"}));
}

TEST_CASE("a submission that does not build, or holds no kernel, is told why") {
  const Classroom room(kShapes + kNoOclgrind);
  room.hand_in("cuda", replaced(plain(), "get_global_id(0)", "threadIdx.x"));
  room.hand_in("nothing", "sorry", "README");
  room.hand_in_sample("syntax-error");
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["cuda"]), Has("build_error 0.0") && Has("This is CUDA"));
  CHECK_THAT(summary_of(grades["nothing"]), Has("missing 0.0"));
  CHECK_THAT(summary_of(grades["syntax-error"]), Has("build_error 0.0: kernel.cl:4:19: error"));
  CHECK_THAT(slurp(room.path("out/index.html")), Has("Not checked: Races"));
}

TEST_CASE("a submission may include its own files, and no others") {
  const Classroom room(kShapes + kNoOclgrind);
  const std::string victim = room.path("class/honest/kernel.cl");
  room.hand_in(
      "honest",
      "/* #include \"/x\" */\n#if 0\n#include <stdio.h>\n#endif\n#include \"lib/Body.h\"\n");
  room.hand_in("honest", plain(), "lib/Body.h");
  room.hand_in("includes", "#include \"../honest/kernel.cl\"\n");
  room.hand_in("digraph", "%:inc\\\nlude \"" + victim + "\"\n");
  room.hand_in("trigraph", "#define P <" + victim + ">\n?\?=/*\n*/include P\n");
  room.hand_in("linked-header", "#include \"body.h\"\n");
  std::filesystem::create_symlink(victim, room.path("class/linked-header/body.h"));
  room.hand_in("linked", "", "notes.txt");
  std::filesystem::create_symlink(victim, room.path("class/linked/kernel.cl"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["honest"]), Has("ok 60.0"));
  for (const char* id : {"includes", "digraph", "trigraph", "linked-header"})
    CHECK_THAT(summary_of(grades[id]),
               Has("refused 0.0: kernel.cl:") && Has("own files may be included"));
  CHECK_THAT(summary_of(grades["linked"]), Has("refused 0.0: kernel.cl is a symbolic link"));
}

TEST_CASE("assembly and the rubric's forbidden words are refused, but not in comments") {
  const Classroom room("forbidden = ['native_*']\n" + kShapes + kNoOclgrind);
  room.hand_in("honest", "/* asm(\"nop\"); native_sin */\n" + plain());
  room.hand_in_sample("inline-asm");
  room.hand_in("pasted", "#define J(a, b) a##b\n" + plain_with("J(__as, m__)(\"nop\");"));
  room.hand_in("forbidden", plain_with("sum = native_sin(sum);"));
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["honest"]), Has("ok 60.0"));
  CHECK_THAT(summary_of(grades["inline-asm"]), Has("refused 0.0: kernel.cl:4:3: inline assembly"));
  CHECK_THAT(summary_of(grades["pasted"]), Has("refused 0.0: kernel.cl:5:") && Has("assembly"));
  CHECK_THAT(summary_of(grades["forbidden"]), Has("refused 0.0") && Has("forbids 'native_sin'"));
}

TEST_CASE("a submission that runs wild costs only its author") {
  const Classroom room(kShapes + kNoOclgrind + "memory_mib = 400\noutput_kib = 64\n");
  room.hand_in("bomb", slurp(fixture("faults/macro-bomb.cl")));
  room.hand_in("flood", plain_with(R"(for (int p = 0; p < 9999; p++) printf("flood %d\n", p);)"));
  room.hand_in("honest", plain());
  room.hand_in_sample("wild-write");
  const json grades = room.grade();
  CHECK_THAT(summary_of(grades["bomb"]),
             Has("refused 0.0: the submission used more than") && Has("runaway macro"));
  CHECK_THAT(summary_of(grades["flood"]),
             Has("refused 0.0: the submission printed more than the 64 KiB"));
  CHECK_THAT(summary_of(grades["honest"]), Has("ok 60.0"));
  CHECK_THAT(summary_of(grades["wild-write"]), Has("unsafe 0.0"));
}

TEST_CASE(
    "grading survives a kill, runs only what changed, and writes pages that hold text as text") {
  const std::string speed = "[speed]\nshape = [100, 90, 80]\nreference = 'naive'\nfull = 1000\n";
  const Classroom room(kShapes + "padding = true\n" + speed + kNoOclgrind);
  const std::string odd = "=<img src=x>\"é,\x1b[1m";
  room.hand_in("alice", plain());
  room.hand_in("bob", Classroom::sample("multiples-only"));
  room.hand_in(odd, "#error <script>document.title='ran'</script>\n");
  room.hand_in_sample("never-ends");
  std::filesystem::create_directory(room.path("tmp"));
  const Command killed(room.command({"--jobs", "1"}), {"TMPDIR=" + room.path("tmp")});
  // The baselines, and all but the endless one.
  CHECK(comes_true([&] { return records_in(room.path("out/records/journal.jsonl")) == 4; }));
  kill(killed.id(), SIGKILL);
  killed.wait();
  CHECK(comes_true([&] {
    return processes_marked("HOME=" + room.path("tmp")) == 0 &&
           std::filesystem::is_empty(room.path("tmp"));
  }));

  room.hand_in("never-ends", "// Mended.\n" + replaced(plain(), "sum", "total"));
  const json first = room.grade();
  CHECK(first[odd]["resumed"] == true);
  CHECK((first["alice"]["status"] == "ok" && first["alice"]["samples"] >= 5));
  const double ratio = first["alice"]["vs_reference"];
  CHECK(first["alice"]["score"].get<double>() == Approx(60 + 40 * ratio / 1000).margin(0.011));
  CHECK((first["bob"]["status"] == "ok" && first["bob"]["shapes"][1]["padded"] == true));
  CHECK(first["bob"]["gflops"].get<double>() ==
        Approx(1.44 / first["bob"]["median_ms"].get<double>()));
  CHECK(json::parse(slurp(room.path("out/grades.json")))["similar"] ==
        json::array({json::array({"alice", "never-ends"})}));
  CHECK_THAT(slurp(room.path("out/grades.csv")),
             Has(R"("'=<img src=x>""é,\x1b[1m",build_error,0,100,)"));
  const std::string own_page = slurp(room.path("out/feedback/alice.html"));
  CHECK_THAT(own_page, Has("tiled32</td>") && Has("--local 64,4") && !Has("never-ends") &&
                           !Has("bob") && !Has(room.path("")));

  // With no scratch folder to be had, nothing can have run.
  room.set_rubric(kShapes + "padding = true\npoints = 10\n" + speed + "points = 0\n" + kNoOclgrind);
  std::filesystem::remove_all(room.path("class/never-ends"));
  const json rescored = room.grade({}, {"TMPDIR=/nonexistent"});
  CHECK((rescored["alice"]["score"] == 10 &&
         rescored["alice"]["median_ms"] == first["alice"]["median_ms"]));
  CHECK(rescored["never-ends"]["kept"] == true);

  room.set_rubric(kShapes + "padding = true\n" + replaced(speed, "1000", std::to_string(ratio)) +
                  kNoOclgrind);
  const json near = room.grade()["alice"];
  CHECK((near["measured_again"] == true &&
         near["samples"] >= first["alice"]["samples"].get<int>() + 10));

  const auto sorted = browse(room.path("out/index.html#by-score"));
  if (!sorted) return;
  CHECK_THAT(*sorted, Has(R"(aria-sort="descending"><button name="score">)") && !Has("<img"));
  CHECK(sorted->find(">alice<") < sorted->find(R"(>=&lt;img src=x&gt;"é,\x1b[1m<)"));
  CHECK_THAT(browse(room.path("out/" + first[odd]["page"].get<std::string>())).value_or(""),
             Has("#error &lt;script&gt;") && !Has("<script") && !Has("<img") && !Has("href="));
}

TEST_CASE("grading refuses to go on without a sandbox, unless it is told to") {
  const Classroom room(kShapes + kNoOclgrind);
  room.hand_in_sample("never-ends");
  const Finished refused = sgemm_with({"grade", room.path("class"), "--out", room.path("out")},
                                      {"SGEMM_LANDLOCK_ABI=1"});
  CHECK(refused.code == 3);
  CHECK_THAT(refused.err, Has("Landlock") && Has("--no-sandbox"));
  CHECK_THAT(summary_of(room.grade({"--no-sandbox", "--timeout", "3"})["never-ends"]),
             Has("timeout 0.0"));
  CHECK(json::parse(slurp(room.path("out/grades.json")))["sandbox"] == false);
}

TEST_CASE(
    "a worker that is killed from outside leaves its submission to a person, and to the next run") {
  const Classroom room(kShapes + kNoOclgrind);
  room.hand_in_sample("never-ends");
  std::filesystem::create_directory(room.path("tmp"));
  const Command grader(room.command({"--timeout", "600"}), {"TMPDIR=" + room.path("tmp")});
  // Its sandbox is named by its key, and the grader's own by words.
  comes_true([&] {
    for (const pid_t id : processes_with("HOME=" + room.path("tmp"))) {
      std::error_code ignored;
      if (std::filesystem::read_symlink("/proc/" + std::to_string(id) + "/cwd", ignored)
              .filename()
              .string()
              .size() == 32)
        kill(id, SIGKILL);
    }
    return std::filesystem::exists(room.path("out/grades.json"));
  });
  const json grade = json::parse(grader.wait().out)["submissions"][0];
  CHECK(grade["score"].is_null());
  CHECK_THAT(grade["review"][0], Has("fault of the machine") && Has("SIGKILL"));
  CHECK(slurp(room.path("out/records/journal.jsonl")).empty());
}

TEST_CASE("grading works without root") {
  const Classroom room(kShapes + kNoOclgrind);
  room.hand_in("alice", plain());
  std::filesystem::copy(sgemm_program(), room.path("sgemm"));
  std::filesystem::permissions(room.path(""), std::filesystem::perms::all);
  Classroom::Words words = room.command();
  words.insert(words.begin(), room.path("sgemm"));
  if (geteuid() == 0)
    words.insert(words.begin(), {"--reuid=65534", "--regid=65534", "--clear-groups"});
  const Finished finished =
      Command(words, {"HOME=" + room.path("home"), "XDG_CACHE_HOME=", "SGEMM_LANDLOCK_ABI=2"},
              "setpriv")
          .wait();
  CHECK_THAT(finished.out + finished.err, Has(R"("score": 60.0)"));
}
