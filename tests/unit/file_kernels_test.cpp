// A file's several kernels, the handout and the rubric's -D values, with no device.
#include "base/strings.h"
#include "check/entries.h"
#include "check/examination.h"
#include "check/record_store.h"
#include "harness/trial/candidates.h"
#include "intake/code/course_code.h"
#include "intake/code/kernel_text.h"
#include "intake/rubric/rubric_file.h"
#include "publish/kit.h"
#include "publish/reports.h"
#include "score/keys.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const std::string kHandedOut = R"(#define STEP 2
float times(float a, float b) { return a * b; }
kernel void plain(global float* A, global float* C, int K) {
  for (int k = 0; k < K; k += STEP) C[0] += times(A[k], A[k]);
}
)";

const std::string kTwoRequired =
    "[correctness]\nshapes = ['8x8x8', '9x9x9']\n[kernels]\nplain = 10\nlocal_tiles = 30\n";

grader::Record right_kernel(const std::string& entry) {
  grader::Record record{.entry = entry};
  for (const int64_t side : {8, 9})
    record.shapes.push_back(
        {.shape = {side, side, side}, .values_right = true, .launch = {.entry = entry}});
  return record;
}

Grades class_of_one(const grader::Record& record, const Rubric& rubric) {
  Grades grades{.rubric = rubric};
  Grade& grade = grades.submissions.emplace_back(Grade{.id = "ann", .record = record});
  grade.mark = mark(record, rubric);
  finish(grade, rubric);
  return grades;
}

}  // namespace

TEST_CASE("a kernel is the handout's until it, or something that it uses, is changed") {
  const Rubric rubric{.handout = Source::of("handout.cl", kHandedOut)};
  const auto unchanged = [&](const std::string& text) {
    const std::set<std::string> names = handed_out_kernels(Source::of("kernel.cl", text), rubric);
    return join({names.begin(), names.end()}, " ");
  };
  CHECK(unchanged("#define TS 8\n" + kHandedOut + "#define STEP 4\nkernel void own() { TS; }") ==
        "plain");
  CHECK(unchanged(replaced(replaced(replaced(kHandedOut, "plain", "mine /* new */"), "times", "f"),
                           "STEP", "S")) == "mine");
  for (const auto& [part, change] : {std::pair{"STEP 2", "STEP 1"},
                                     {"a * b", "a + b"},
                                     {"k < K", "k <= K"},
                                     {"  for", "#pragma unroll\n  for"}})
    CHECK(unchanged(replaced(kHandedOut, part, change)).empty());
}

TEST_CASE("a kernel alone in its file keeps its lines, its macros and what it calls") {
  const Source source = Source::of("k.cl", R"(kernel void tiled() {
#define T 8
#pragma unroll
  for (;;) get_local_size(0);
}
kernel void called() { one(); }
kernel __attribute__((reqd_work_group_size(T, 1, 1))) void own() { called(); })");
  const Source alone = without_kernels(source, {"tiled", "called"});
  CHECK_THAT(alone.text(),
             Has("#define T 8") && Has("one();") && !Has("get_local_size") && !Has("pragma"));
  CHECK(alone.line(7)->text == source.line(7)->text);
  CHECK(code_of_kernels(alone.text()).size() == 3);
}

TEST_CASE("a transpose or a sum is no kernel that multiplies, and an unwritten one is") {
  const Candidate file{.source = Source::of("k.cl", R"(kernel void flip() { for (;;); }
kernel void add() {}
kernel void square(global float* a, global float* b, global float* c) { for (;;) c[0] += a[1] * b[2]; }
kernel void unwritten() {})")};
  const auto signature = [](const char* entry, size_t pointers, size_t sizes) {
    Signature made{entry, std::vector(pointers, Parameter{"p", "float", AddressSpace::global})};
    made.parameters.insert(made.parameters.end(), sizes, {"n", "int"});
    return made;
  };
  CHECK(multiplying_entries(file, {signature("flip", 2, 3), signature("add", 3, 2),
                                   signature("square", 3, 1), signature("unwritten", 3, 3)}) ==
        std::vector<std::string>{"square", "unwritten"});
}

TEST_CASE("the rubric's -D values give way to the file's own, as a compiler's do") {
  const Defines defines = parse_rubric("[defines]\nTS = 8\nUNUSED = '0.5f'", "").defines;
  const auto built = [&](const std::string& text) {
    const Source source = Source::of("k.cl", text + "\nkernel void f() { float a[TS]; }");
    return std::pair(find_constants(with_defines(source, defines).text()).values.at("TS"),
                     define_options(source, defines));
  };
  using Built = std::pair<int64_t, std::string>;
  CHECK(built("") == Built(8, "-D TS=8 "));
  CHECK(built("#ifndef TS\n#define TS 32\n#endif") == Built(8, "-D TS=8 "));
  CHECK(built("#define TS 32") == Built(32, ""));
  CHECK(built("constant int TS = 4;") == Built(4, ""));
}

TEST_CASE("a mistake in a rubric's kernels, handout or -D values names its line") {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[defines]\nTS = 1.5", "2: give a whole number"},
           {"[defines]\n'T S' = 1", "2: 'T S' is not a name"},
           {"[defines]\nTS = \"1\\n2\"", "2: give a value on one line"},
           {"kernels = ['a']", "1: write a table"},
           {"[correctness]\npoints = 60\n[kernels]\na = 5", "3: the kernels' points add up to 5"},
           {"host = true\n[kernels]\na = 5", "2: host code chooses"},
           {"[kernels]\na = 5\n[speed]\nkernel = 'b'", "4: the kernel to time must be listed"},
           {"\nhandout = 'absent.cl'", "2: cannot read"}}) {
    CHECK_THROWS_WITH(parse_rubric(text, "r.toml"), Has("r.toml:" + message));
  }
}

TEST_CASE("required kernels and the handout are in a record's key, and their points are not") {
  const auto key = [](const std::string& text) {
    return conditions_key(parse_rubric(text, ""), {}, true);
  };
  CHECK(key(replaced(kTwoRequired, "30", "5")) == key(kTwoRequired));
  CHECK(key(replaced(kTwoRequired, "plain", "naive")) != key(kTwoRequired));
  CHECK(key(kTwoRequired + "[speed]\nkernel = 'plain'") != key(kTwoRequired + "[speed]"));
  CHECK(record_key({.handed_out = {"plain"}}, "") != record_key({}, ""));
}

TEST_CASE("Gradescope's zip carries the handout") {
  const Scratch folder;
  folder.write("given/code.cl", kHandedOut);
  const auto files =
      autograder_files(folder.write("r.toml", "handout = 'given/code.cl'"), "hidden");
  CHECK(files.back().path == "given/code.cl");
  CHECK(trim(files.back().bytes) == trim(kHandedOut));
  CHECK_THROWS_WITH(
      autograder_files(folder.write("up/r.toml", "handout = '../given/code.cl'"), "hidden"),
      Has("the rubric's handout"));
}

TEST_CASE("each required kernel earns its own points, unless it is the handout's") {
  const Rubric rubric = parse_rubric(kTwoRequired, "");
  grader::Record record = right_kernel("local_tiles");
  record.others = {right_kernel("plain"), {.stopped = Status::crash, .entry = "extra"}};
  const auto outcome = [&] {
    return std::pair(mark(record, rubric).status, mark(record, rubric).score.value_or(-1));
  };
  CHECK(outcome() == std::pair(Status::ok, 40.0));
  record.shapes[1] = failed({.shape = {9, 9, 9}}, Cause::wrong_result, "off by one");
  CHECK(outcome() == std::pair(Status::partial, 25.0));
  record.others[0].handed_out = {"plain"};
  CHECK(outcome() == std::pair(Status::partial, 15.0));

  const Scratch folder;
  RecordStore(folder.path(), no_progress()).save("key", record);
  const Grades grades =
      class_of_one(RecordStore(folder.path(), no_progress()).load("key").value(), rubric);
  CHECK_THAT(feedback_page(grades.submissions[0], grades),
             Has("plain: ok, 0 of 10 points") && Has("unchanged, so it earns no points") &&
                 Has("local_tiles: partial, 15 of 30") && Has("extra: crash (not part"));
  const Json tests = Json::parse(gradescope_results(grades, "visible"))["tests"];
  REQUIRE(tests.size() == 2);
  CHECK((tests[0]["score"] == 0 && tests[1]["score"] == 15 && tests[1]["max_score"] == 30));

  record.others[0] = {.stopped = Status::no_launch, .entry = "plain"};
  CHECK(outcome() == std::pair(Status::partial, -1.0));
}

TEST_CASE("a failure that may not be the student's gets no score, in every report") {
  const Rubric rubric = parse_rubric("[correctness]\nshapes = ['8x8x8', '9x9x9']", "");
  grader::Record launched = right_kernel("sgemm");
  launched.doubt = "it is up to the driver";
  CHECK(mark(launched, rubric).score == 60);
  launched.shapes[1].cause = Cause::wrong_result;
  const auto stopped = [&](Cause cause, const std::string& text = "") {
    return stopped_alone({cause, "about EDGE"}, Source::of("k.cl", text), rubric);
  };
  for (const auto& [record, status, reason] :
       {std::tuple{launched, "partial", "up to the driver"},
        {stopped(Cause::undefined_name), "build_error", "[defines]"},
        {stopped(Cause::bad_signature), "refused", "about EDGE"}}) {
    const Grades grades = class_of_one(record, rubric);
    const Json json = Json::parse(grades_json(grades));
    CHECK(json["submissions"][0]["score"].is_null());
    CHECK(json["review"] == Json::array({"ann"}));
    CHECK_THAT(grades_csv(grades), Has(std::string("ann,") + status + ",,60,,,"));
    CHECK_THAT(class_page(grades), Has("(no score)") && Has(reason));
    CHECK_THAT(feedback_page(grades.submissions[0], grades), Has("no score yet") && !Has(" of 30"));
    CHECK_THAT(gradescope_results(grades, "visible"), Has("not your grade") && Has(reason));
  }
  CHECK(mark(stopped(Cause::build_error), rubric).score == 0);
  CHECK(mark(stopped(Cause::undefined_name, "threadIdx.x"), rubric).score == 0);
}

TEST_CASE("a page shows each shape's launches, and a worked example in place of the map") {
  grader::Record record = right_kernel("sgemm");
  record.shapes[0].settings = "sgemm<0> on 16x16";
  record.picture = {.shape = {1, 1, 1}, .rows = {"x"}};
  const auto page = [&] {
    const Scratch folder;
    RecordStore store(folder.path(), no_progress());
    store.save("key", record);
    const Grades grades = class_of_one(store.load("key").value(), parse_rubric("[speed]", ""));
    return feedback_page(grades.submissions[0], grades);
  };
  CHECK_THAT(page(), Has("sgemm&lt;0&gt; on 16x16") && Has("<svg"));
  record.picture.example = "C[0][0] is 3";
  CHECK_THAT(page(), Has("<pre>C[0][0] is 3</pre>") && !Has("<svg"));
}
