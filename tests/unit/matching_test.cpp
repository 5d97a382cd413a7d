// Whose each entry is, and who is certain to have handed nothing in.
#include "harness/input/decode.h"
#include "support/archives.h"
#include "unit/course.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const std::string kFourOnCanvas =
    "Student,ID,SIS User ID,SIS Login ID,Section,HW5 (71)\n\"Lee, Ann\",11,,ann,A,\n"
    "\"Ng, Bo\",12,,bo,A,\n\"Ray, Cy\",1,,cy,A,\n\"Fox, Di\",14,,di,A,\n";

const std::string kGroupSet =
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    "\"Lee, Ann\",11,,ann,A,Team_1,7,\n\"Ng, Bo\",12,,bo,A,Team_1,7,\n\"Ray, "
    "Cy\",1,,cy,A,Team_2,8,\n"
    "\"Fox, Di\",14,,di,A,,,\n";

std::string worksheet_with_groups(const std::string& group) {
  return worksheet_of({{1, "Ann", "Submitted for grading", group},
                       {2, "Bo", "No submission", "Blue"},
                       {3, "Cy", "Submitted for grading", group}},
                      true);
}

}  // namespace

TEST_CASE("a Moodle group's work goes to its members, whatever its folder's number") {
  for (const auto& [group, entry] :
       {std::pair{"Red", "Red_2_assignsubmission_file/kernel.cl"},
        {"R&D_1", "RD 1_2_assignsubmission_file_kernel.cl"},
        {"Bo", "Bo_2_assignsubmission_file/kernel.cl"},
        {"Default group", "Default group_assignsubmission_file/kernel.cl"},
        {"Red", "Red-Cy_3_assignsubmission_file_/kernel.cl"}}) {
    INFO(entry);
    const Course course;
    course.hand_in(entry, 80);
    course.write("sheet.csv", worksheet_with_groups(group));
    CHECK(course.scores({.gradebook = "sheet.csv"}) == "Ann 80; Bo 0; Cy 80; ");
    CHECK(course.grade({.gradebook = "sheet.csv"}).similar().empty());
  }

  const Course course;
  course.hand_in("Red_2_assignsubmission_file/kernel.cl", 80);
  course.write("chinese.csv",
               "标识符,全名,状态,群组,成绩,最高分\n参与者1,Ann,已提交,Red,,100.00\n参与者2,Bo,"
               "没有作业,Blue,,100.00\n"
               "参与者3,Cy,已提交 - 2 小时之后,Red,,100.00\n");
  CHECK(course.scores({.gradebook = "chinese.csv"}) == "Ann 80; Bo -?; Cy 80?; ");
  course.write("no-column.csv", worksheet_of({{1, "Ann"}, {2, "Bo", "No submission"}}));
  CHECK(course.grade({.gradebook = "no-column.csv"}).gradebook->filled == 0);
}

TEST_CASE("a Canvas group's work goes to its members, and nobody gets 0 while they are unknown") {
  const Course course;
  course.write("export.csv", kFourOnCanvas);
  course.write("groups.csv", kGroupSet);
  course.hand_in("team_1_11_501_kernel.cl", 80);
  CHECK(course.scores({.gradebook = "export.csv"}) == "ann 80?; bo -?; cy -?; di -?; ");
  CHECK(course.scores({.gradebook = "export.csv", .groups = "groups.csv"}) ==
        "ann 80; bo 80; cy 0; di 0; ");
  CHECK(course.scores({.roster = "groups.csv"}) == "ann 80; bo 80; cy 0; di 0; ");

  course.hand_in("team_1_LATE_12_502_kernel-1.cl", 90);
  course.hand_in("foxdi_14_503_2026_hw.cl", 70);
  CHECK(course.scores({.gradebook = "export.csv", .groups = "groups.csv"}) ==
        "ann 45; bo 45; cy 0; di 70; ");
  course.write("other-set.csv", replaced(kGroupSet, "Team_", "Lab "));
  CHECK_THAT(course.scores({.gradebook = "export.csv", .groups = "other-set.csv"}),
             Has("?; bo 45?; cy -?; di 70; "));
}

TEST_CASE("an override adds a partner, or names a whole group") {
  const Course course;
  course.write("export.csv", kFourOnCanvas);
  course.write("groups.csv", kGroupSet);
  course.hand_in("team_1_12_501_kernel.cl", 80);
  course.write("o.csv", "id,file,reason\nann,team_1_12_501_kernel.cl,Partner\n");
  CHECK_THAT(
      course.scores({.gradebook = "export.csv", .groups = "groups.csv", .overrides = "o.csv"}),
      Has("ann 80; bo 80; "));
  course.write("o.csv", "id,adjust,reason\nteam 1,-5,No report\n");
  CHECK(course.scores({.gradebook = "export.csv", .groups = "groups.csv", .overrides = "o.csv"}) ==
        "ann 75; bo 75; cy 0; di 0; ");

  const Course without_groups;
  without_groups.write("export.csv", kFourOnCanvas);
  without_groups.hand_in("red_12_501_kernel.cl", 80);
  without_groups.write("o.csv", "id,file,reason\nann,red_12_501_kernel.cl,Partner\n");
  CHECK(without_groups.scores({.gradebook = "export.csv", .overrides = "o.csv"}) ==
        "ann 80; bo 80; cy -?; di -?; ");
}

TEST_CASE("a roster's column of groups shares work only if it is given as the groups") {
  const Course course;
  course.write("list.csv", "id,group\nann,Red\nbo,red\ncy,Blue\ndi,Blue\ned,-\n");
  course.hand_in("ann/kernel.cl", 80);
  course.hand_in("cy/kernel.cl", 70);
  course.hand_in("di/kernel.cl", 60);
  CHECK(course.scores({.roster = "list.csv"}) == "ann 80; bo 0; cy 70; di 60; ed 0; ");
  CHECK(course.scores({.groups = "list.csv"}) == "ann 80; bo 80; cy 70?; di 60?; ed 0; ");
  std::filesystem::rename(course.path("class/ann"), course.path("class/hw5-red"));
  CHECK_THAT(course.scores({.groups = "list.csv"}), Has("ann 80; bo 80; "));
}

TEST_CASE("a 0 is given only where it is certain") {
  const auto scores = [](const std::string& table, const std::vector<std::string>& entries,
                         const std::string& path = "class") {
    const Course course;
    course.write("table.csv", table);
    for (const std::string& entry : entries)
      course.hand_in(entry, entry.ends_with("0/kernel.cl") ? 0 : 80);
    return course.scores({.path = path, .gradebook = "table.csv"});
  };
  const std::string plain = "id,grade\nann,\nbo,\n";
  CHECK(scores(plain, {"ann/kernel.cl", "skeleton/kernel.cl"}) == "ann 80; bo 0; ");
  CHECK(scores(plain, {"ann/kernel.cl", "b0b/kernel.cl"}) == "ann 80; bo -?; ");
  CHECK(scores(plain, {"ann/kernel.cl", "bo.txt"}) == "ann 80; bo -?; ");
  CHECK(scores(plain, {"ann/kernel.cl", "bo.rar"}) == "ann 80; bo -?; ");
  CHECK(scores(plain, {"ann/kernel.cl", "bo/0/kernel.cl", "bo/0/mine.cl"}) == "ann 80; bo 0?; ");
  CHECK(scores(plain, {"ann/kernel.cl"}, "class/ann") == "ann 80; bo -?; ");
  CHECK(scores(plain, {"ann-lopez/kernel.cl", "bo/kernel.cl"}) == "ann 80?; bo 80; ");
  CHECK_THAT(scores(plain + "cy,\ndi,\ned,\nfay,\n", {"ann/kernel.cl"}), Has("bo -?; cy -?; "));
  CHECK(scores(replaced(replaced(kFourOnCanvas, "cy,A", "cy,B"), "di,A", "di,B"),
               {"leeann_11_501_kernel.cl"}) == "ann 80; bo 0; cy -?; di -?; ");
  CHECK(scores(worksheet_of({{1, "Ann"}, {2, "Bo"}, {3, "Cy", "No submission"}}),
               {"Ann_1_assignsubmission_file/kernel.cl"}) == "Ann 80; Bo -?; Cy 0; ");
}

TEST_CASE("lateness that cannot be known goes to a person") {
  const Course course;
  course.hand_in("Ann_1_assignsubmission_file/kernel.cl", 80);
  CHECK(course.scores({}) == "Ann 80?; ");
  course.write("old.csv", worksheet_of({{1, "Ann", "No submission"}}));
  CHECK(course.scores({.gradebook = "old.csv"}) == "Ann 80?; ");
  course.write("o.csv", "id,adjust,reason\nAnn,0,It was on time\n");
  CHECK(course.scores({.gradebook = "old.csv", .overrides = "o.csv"}) == "Ann 80; ");
}

TEST_CASE("a roster's own numbers are not taken for Moodle's") {
  const Course course;
  course.write("roster.csv", "id,name\n1,Bo Ng\n2,Ann Lee\n");
  course.write("sheet.csv", worksheet_of({{1, "Ann Lee"}, {2, "Bo Ng"}}));
  course.hand_in("1/kernel.cl", 70);
  course.hand_in("2/kernel.cl", 80);
  course.grade({.roster = "roster.csv", .gradebook = "sheet.csv"});
  CHECK_THAT(course.result("gradebook.csv"),
             Has("Ann Lee,Submitted for grading,80,") && Has("Bo Ng,Submitted for grading,70,"));
}

TEST_CASE("Canvas's anonymous grading is named") {
  const Course course;
  course.write("export.csv", kFourOnCanvas);
  course.hand_in("anon_00011_501_kernel.cl", 80);
  CHECK_THROWS_WITH(course.grade({.gradebook = "export.csv"}), Has("Canvas's anonymous grading"));
}

TEST_CASE(
    "a match that rests on a guessed encoding goes to a person, until the encoding is given") {
  const auto in_gbk = [](const std::string& text) { return recode(text, "UTF-8", "GBK").value(); };
  const Decoded guessed = decode(in_gbk("/李明/kernel.cl\n/1003_陈丽/kernel.cl\n"));
  REQUIRE(guessed.encoding != "GB18030");
  const std::string misread = recode(in_gbk("李明"), guessed.encoding).value();
  const Course course;
  course.write("old.zip", packed({{in_gbk("李明/kernel.cl"), Course::kernel(80)},
                                  {in_gbk("1003_陈丽/kernel.cl"), Course::kernel(70)}}));
  course.write("roster.csv", "id,name\n1001,李明\n1002," + misread + "\n1003,陈丽\n");
  CHECK(course.scores({.path = "old.zip", .roster = "roster.csv"}) ==
        "1001 -?; 1002 80?; 1003 70; ");
  std::filesystem::remove_all(course.path("out"));
  CHECK(course.scores({.path = "old.zip", .roster = "roster.csv", .names_encoding = "GBK"}) ==
        "1001 80; 1002 0; 1003 70; ");

  const Course unzipped;
  unzipped.hand_in(in_gbk("李明/kernel.cl"), 80);
  unzipped.hand_in("bo/kernel.cl", 70);
  unzipped.write("roster.csv", in_gbk("name\n李明\nbo\n"));
  CHECK(unzipped.scores({.roster = "roster.csv", .names_encoding = "GBK"}) == "bo 70; 李明 80; ");
}
