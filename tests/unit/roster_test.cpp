#include "core/format.h"
#include "core/strings.h"
#include "io/text.h"
#include "marking/grades.h"
#include "publish/reports.h"
#include "record/store.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const std::string kCanvas =
    "Student,ID,SIS User ID,SIS Login ID,Section,HW4 (70),HW5 (71),Current Score\n"
    ",,,,,Manual Posting,,\n"
    "    Points Possible,,,,,50.00,100.00,(read only)\n"
    "\"Núñez, José\",101,2021-10001,jnunez,\"A, B\",12.00,,24\n"
    "\"Lee, Ann\",102,2021-10002,alee,A,,EX,\n"
    "\"Student, Test\",199,,5f2c,A,,,\n";

const std::string kGermanMoodle =
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert "
    "werden;Feedback als Kommentar\r\n"
    "Teilnehmer/in71;José Núñez;jn@example.org;Zur Bewertung abgegeben - 2 Stunden "
    "später;;100,00;Ja;\"gut;\r\nweiter so\"\r\n"
    "Teilnehmer/in72;Ann Lee;al@example.org;Keine Abgabe;12,50;100,00;Ja;\r\n";

Roster roster_of(const std::string& bytes) {
  const Scratch scratch;
  return read_roster(scratch.write("list.csv", bytes));
}

std::string students_in(const std::string& bytes) {
  std::string text;
  for (const Student& student : roster_of(bytes).students)
    text += formatted("{}={}{}{};", student.id, student.name, student.number,
                      student.late ? " late" : "");
  return text;
}

std::string saved_as(const std::string& text, const char* encoding) {
  return recode(text, "UTF-8", encoding).value();
}

// "id<origin" for each student, and "?origin" for each stray.
std::string matches(const std::vector<std::string>& entries, const ClassLists& lists) {
  const Scratch scratch;
  for (const std::string& entry : entries)
    scratch.write("class/" + entry + (contains(entry, ".") ? "" : "/kernel.cl"),
                  "kernel void f() {}");
  const Enrolment enrolment = enrol_class(scratch.path("class"), {}, lists);
  std::string text;
  for (const Enrolled& student : enrolment.students)
    text += formatted("{}<{} ", student.submission.id, join(student.submission.origins, "+"));
  for (const Stray& stray : enrolment.strays)
    text += formatted("?{} ({}) ", stray.origin, stray.reason);
  return text;
}

}  // namespace

TEST_CASE("a roster reads the same however a spreadsheet saved it") {
  const std::string plain = "id,name\n1001,José Núñez\n1002,Ann Lee\n";
  for (const std::string& bytes :
       {plain, replaced(plain, ",", ";"), replaced(plain, ",", "\t"), replaced(plain, "\n", "\r\n"),
        replaced(plain, "\n", "\r"), "\uFEFF" + plain, saved_as(plain, "CP1252"),
        saved_as(plain, "MACINTOSH"), saved_as(plain, "UTF-16"), saved_as(plain, "UTF-16LE"),
        "sep=;\n" + replaced(plain, ",", ";"), "Students of HW5,\n,\n" + plain + ",\n\n",
        plain + "Total,2\n", replaced(plain, "é", "e\u0301"), replaced(plain, "1001", "1001.0"),
        replaced(plain, "1001", "\"1,001\""), replaced(plain, "1001", "'1001"),
        replaced(plain, "id,name", " \"Student ID\" , FULL NAME"),
        std::string("Last name;First name;ID\nNúñez;José;1001\nLee;Ann;1002")}) {
    INFO(printable(bytes));
    CHECK(students_in(bytes) == "1001=José Núñez;1002=Ann Lee;");
  }
  CHECK(students_in(saved_as("학번,이름\n2021-10001,김민수\n", "CP949")) == "2021-10001=김민수;");
  CHECK(students_in("name\nLee, Ann\n") == "Lee, Ann=Lee, Ann;");
  CHECK(
      students_in("Status,Full name,Identifier\nSubmitted – 1 day late,Ann Lee,Participant 72\n") ==
      "Ann Lee=Ann Lee72 late;");
  CHECK(students_in(kCanvas) == "jnunez=Núñez, José101;alee=Lee, Ann102;");
  CHECK(students_in(kGermanMoodle) == "José Núñez=José Núñez71 late;Ann Lee=Ann Lee72;");
}

TEST_CASE("a roster that cannot be trusted is refused with the cause") {
  CHECK_THROWS_WITH(students_in("1001,Ann\n1002,Bo\n"),
                    Has("has no header row; it needs a column named id"));
  CHECK_THROWS_WITH(students_in("id,name\n"), Has("no students"));
  CHECK_THROWS_WITH(students_in("id,name\n2.02E+09,Ann\n"),
                    Has("list.csv:2: id is '2.02E+09', which may have lost digits"));
  CHECK_THROWS_WITH(students_in("id,name\n1,Lee, Ann\n"),
                    Has("list.csv:2: the row has more cells"));
  CHECK_THROWS_WITH(students_in("id,name\n1,\"Ann\n2,Bo\n"), Has("list.csv:2: a quotation mark"));
  CHECK_THROWS_WITH(students_in("id,name\n1,Ann\n\n1,Bo\n"),
                    Has("list.csv:4: '1' is also on line 2"));
  CHECK_THROWS_WITH(students_in("id,name,ID\n1,Ann,2\n"), Has("two columns are named"));
  CHECK_THROWS_WITH(students_in("PK\x03\x04workbook"), Has("save the sheet as CSV"));
}

TEST_CASE("submissions are matched by number, login or name, and never by a guess") {
  const Roster roster = roster_of(
      "login,name\nann,Ann Kim\nann-lee,Ann Lee\njn,José Núñez\nk1,김민수\nk2,김민수\n007,Bo "
      "Ng\nzed,Zed Roy\n");
  CHECK(matches({"hw5-ann-lee", "hw5-ANN", "NUNEZ_Jose", "김민수", "7", "visitor"}, {&roster}) ==
        "007<7 ann<hw5-ANN ann-lee<hw5-ann-lee jn<NUNEZ_Jose k1< k2< zed< ?visitor (it matches "
        "nobody on the roster) ?김민수 (it could be k1 or k2) ");
  CHECK_THAT(matches({"monday/ann", "monday/k1", "friday/zed"}, {&roster}),
             Has("ann<monday/ann ") && Has("zed<friday/zed "));
  CHECK_THAT(matches({"ann", "김민수"}, {&roster, nullptr, {{.id = "k2", .file = "김민수"}}}),
             Has("k1< k2<김민수 "));
  CHECK_THROWS_WITH(matches({"visitor", "guest"}, {&roster}),
                    Has("no submission, such as 'visitor', matches"));
  CHECK_THROWS_WITH(
      matches({"ann", "zed"}, {&roster, nullptr, {{.id = "anne", .place = "o.csv:2"}}}),
      Has("o.csv:2 names 'anne'"));

  // A namesake with another Canvas ID is somebody else.
  const Roster canvas = roster_of(kCanvas);
  CHECK(
      matches({"leeann_555_1_kernel.cl", "x_101_2_kernel.cl"}, {nullptr, &canvas}) ==
      "alee< jnunez<x_101_2_kernel.cl ?leeann_555_1_kernel.cl (it matches nobody on the roster) ");
  const Roster logins = roster_of("identifier,github_username\n2021-10002,octo\n");
  CHECK_THAT(matches({"hw5-octo", "hw5-cat"}, {&logins, &canvas}),
             Has("2021-10002<hw5-octo ?hw5-cat"));
}

TEST_CASE("a gradebook changes in its grade cells alone") {
  const auto filled = [](const std::string& bytes,
                         const GradebookChoices& choices = {.title = "hw5", .max_score = 100}) {
    const Roster list = roster_of(bytes);
    return Gradebook(list, choices).filled({{list.students[0].row.value(), 87.5}});
  };
  const std::string canvas = replaced(kCanvas, "12.00,,24", "12.00,87.5,24");
  const std::string moodle = replaced(kGermanMoodle, "später;;", "später;87,5;");
  for (const char* encoding : {"UTF-8", "CP1252", "UTF-16", "UTF-16BE"}) {
    CHECK(filled(saved_as(kCanvas, encoding)) == saved_as(canvas, encoding));
    CHECK(filled(saved_as(kGermanMoodle, encoding)) == saved_as(moodle, encoding));
  }
  const std::string korean =
      "\uFEFF식별자,이름,상태,성적,최고 성적,성적 변경 가능\n\"참여자 "
      "71\",김민수,제출,\"{}\",\"100,00\",예";
  CHECK(filled(replaced(korean, "{}", "")) == replaced(korean, "{}", "87,5"));
  CHECK(filled("id,name,note,grade\n1,Ann\n") == "id,name,note,grade\n1,Ann,,87.5\n");

  CHECK_THROWS_WITH(filled(kCanvas, {.max_score = 100}),
                    Has("give --column") && Has(" 6  HW4 (70)\n   7  HW5 (71)"));
  CHECK(filled(kCanvas, {.column = "7", .max_score = 100}) == canvas);
  CHECK_THROWS_WITH(filled(kCanvas, {.column = "ID", .max_score = 100}),
                    Has("is no column of grades"));
  CHECK_THROWS_WITH(filled(kCanvas, {.column = "HW4", .max_score = 100}),
                    Has("is out of 50, and the rubric out of 100; give --out-of 50"));
  CHECK_THAT(filled(kCanvas, {.column = "HW4", .max_score = 100, .out_of = 50}),
             Has("\"A, B\",43.75,,24"));
  CHECK_THROWS_WITH(filled(replaced(kGermanMoodle, "100,00", "Skala")),
                    Has("no header row") || Has("give --column"));
}

TEST_CASE("lateness and overrides come after the marks, and no score is invented for a gradebook") {
  const std::vector<Override> overrides = read_overrides(remembered_overrides(fixture("formats")));
  REQUIRE(overrides.size() == 3);
  CHECK((overrides[0].reason == "Right by hand, see mail" && overrides[2].file == "old/kernel.cl"));
  const auto score = [](std::optional<double> earned, std::optional<Override> change) {
    Grade grade{
        .override = std::move(change), .receipt = {.late = true}, .mark = {.score = earned}};
    finish(grade, {.late_cost = 0.25}, {});
    return grade.mark.score;
  };
  CHECK(score(80, {}) == 60);
  CHECK(score({}, overrides[0]) == 55.5);
  CHECK(score(80, overrides[1]) == 55);
  CHECK(!score({}, overrides[1]));

  const Scratch scratch;
  for (const auto& [row, cause] : {std::pair{"ann,5,,", "give a reason"},
                                   {"ann,five,,why", "must be a number"},
                                   {"ann,+5,,why", "use the column adjust"},
                                   {"ann,,,why", "give a score"}})
    CHECK_THROWS_WITH(
        read_overrides(scratch.write("o.csv", std::string("id,score,adjust,reason\n") + row)),
        Has("o.csv:2: ") && Has(cause));

  const Roster list = roster_of(kCanvas);
  Grades grades{.submissions = {{.id = "jnunez", .origins = {"a"}, .gradebook_row = 2},
                                {.id = "alee", .gradebook_row = 3, .mark = {.score = 0}}}};
  CHECK(fill_gradebook({list, {.column = "HW5", .max_score = 100}}, grades) == kCanvas);
  CHECK(
      grades.gradebook->left ==
      std::vector<std::string>{"jnunez has no score until a person has looked", "alee keeps 'EX'"});
}
