#include "score/near_copies.h"

#include "base/json.h"
#include "unit/course.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

std::string style_sample(const std::string& name) {
  return slurp(fixture("styles/" + name + ".cl"));
}

std::string original_work() { return slurp(fixture("graded/host-defines.cl")); }

// Renamed, reordered, with another tile and with dead code.
std::string disguised_work() {
  std::string code = replaced(replaced(original_work(), "EDGE", "32"), "p[", "left[");
  code = replaced(replaced(code, "  float s = 0;\n", ""), "  __local", "  float s = 0;\n  __local");
  return replaced(code, "  if (y < M", "  int idle = get_work_dim() * 7;  // <b>mine\n  if (y < M");
}

Grades class_with(const std::vector<std::string>& codes) {
  Grades grades;
  for (const std::string& code : codes)
    grades.submissions.push_back(
        {.id = std::string(1, char('a' + grades.submissions.size())), .code = code});
  return grades;
}

std::string pairs_in(const Grades& grades) {
  std::string text;
  for (const NearCopy& copy : find_near_copies(grades)) text += copy.ids[0] + copy.ids[1] + " ";
  return text;
}

}  // namespace

TEST_CASE("a disguised copy is found, with the lines that match, unless a team made both") {
  Grades grades = class_with({style_sample("grid-stride"), original_work(), style_sample("flat"),
                              disguised_work(), "", "x"});
  REQUIRE(pairs_in(grades) == "bd ");
  const NearCopy copy = find_near_copies(grades)[0];
  CHECK((copy.share > 0.7 && copy.share < 1));
  CHECK((copy.lines[0].contains(5) && !copy.lines[1].contains(11)));
  grades.submissions[1].group = grades.submissions[3].group = "Team 1";
  CHECK(pairs_in(grades).empty());
  grades.submissions.push_back({.id = "g", .group = "Team 2", .code = original_work()});
  grades.submissions.push_back({.id = "h", .group = "Team 2", .code = original_work()});
  CHECK(pairs_in(grades) == "bg ");
}

TEST_CASE("the handout, and what most of the class shares, make no pair") {
  std::vector<std::string> codes;
  for (const char* name : {"flat", "grid-stride", "group-per-element", "aligned-vectors"})
    codes.push_back(original_work() + style_sample(name));
  CHECK(pairs_in(class_with(codes)).empty());
  Grades two = class_with({codes[0], codes[2]});
  CHECK(pairs_in(two) == "ab ");
  two.rubric.handout = Source::of("handout.cl", original_work());
  CHECK(pairs_in(two).empty());
}

TEST_CASE("late work is compared with kept grades, on a page that no student gets") {
  const Course course;
  course.write("class/ann/kernel.cl", Course::kernel(80) + original_work());
  course.write("class/cyd/kernel.cl", Course::kernel(70) + style_sample("flat"));
  CHECK(course.grade({}).near_copies.empty());
  course.write("late/bob/kernel.cl", Course::kernel(60) + disguised_work());
  course.write("late/dee/kernel.cl", Course::kernel(50));
  CHECK(course.scores({.path = "late"}) == "ann 80 kept; bob 60; cyd 70 kept; dee 50; ");
  const Json copies = Json::parse(course.result("grades.json"))["near_copies"];
  REQUIRE(copies.size() == 1);
  CHECK(copies[0]["ids"] == Json::array({"ann", "bob"}));
  CHECK_THAT(course.result("index.html"), Has("near_copies.html#pair-1"));
  CHECK_THAT(course.result("near_copies.html"),
             Has("<mark>") && Has("p[EDGE][EDGE]") && Has("left[32][32]") && Has("&lt;b&gt;mine"));
  CHECK_THAT(course.result("feedback/bob.html"), !Has("ann") && !Has("alike"));

  course.write("late/bob/kernel.cl", Course::kernel(60));
  course.grade({.path = "late"});
  CHECK(!std::filesystem::exists(course.path("out/near_copies.html")));
  std::filesystem::remove(course.path("out/") + kCodeFile);
  course.grade({.path = "late"});
  CHECK_THAT(course.result("index.html"), Has("lack the code of 2 submissions"));
}

TEST_CASE("stored code of format 1 is read, for the work that it was stored for") {
  const Scratch folder;
  folder.write(kCodeFile, slurp(fixture("formats/code-1.json")));
  const auto recalled = [&](const std::string& print) {
    Grades grades{.submissions = {{.id = "ann", .fingerprint = print, .kept = Kept{}}}};
    recall_code(folder.path(), grades);
    return grades.submissions[0].code;
  };
  CHECK(recalled("0123456789abcdef0123456789abcdef") == "kernel void sgemm() {}\n");
  CHECK(recalled("another").empty());
}
