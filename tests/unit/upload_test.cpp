// The file that goes back to Canvas or Moodle.
#include "harness/input/decode.h"
#include "unit/course.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const std::string kCanvasExport =
    "Student,ID,SIS User ID,SIS Login ID,Section,Notes,HW4 (70),HW5 (71),Current Score\r\n"
    "    Points Possible,,,,,,50.00,100.00,(read only)\r\n"
    "\"Núñez, José\",101,2021-10001,jnunez,\"A, B\",Ill in May,12.00,,24\r\n"
    "\"Lee, Ann\",102,2021-10002,alee,A,,,EX,\r\n"
    "\"Student, Test\",199,,5f2c,A,,,,\r\n";

const std::string kGermanWorksheet =
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert "
    "werden;Zuletzt geändert (Bewertung);Feedback als Kommentar\r\n"
    "Teilnehmer/in71;José Núñez;jn@example.org;Zur Bewertung "
    "abgegeben;;100,00;Ja;-;\"gut;\r\nweiter so\"\r\n"
    "Teilnehmer/in72;Ann Lee;al@example.org;Zur Bewertung abgegeben;12,50;100,00;Ja;Montag, 7. "
    "Dezember 2026, 10:00;\r\n"
    "Teilnehmer/in73;Bo Ng;bn@example.org;Zur Bewertung abgegeben;;100,00;Nein;-;\r\n";

// With 87.5 points for the first student.
std::string filled_in(const std::string& bytes,
                      const GradebookChoices& choices = {.title = "hw5", .max_score = 100}) {
  const Scratch scratch;
  const Roster list = read_roster(scratch.write("list.csv", bytes), "CP1252");
  const Gradebook gradebook(list, choices);
  return gradebook.filled(
      {{list.students[0].row.value(), gradebook.written(gradebook.scaled(87.5))}});
}

using Lines = std::vector<std::string>;

}  // namespace

TEST_CASE("Canvas gets only the grades that we give, and another table changes in those alone") {
  const std::string canvas =
      "Student,ID,SIS User ID,SIS Login ID,Section,HW5 (71)\r\n    Points Possible,,,,,100.00\r\n"
      "\"Núñez, José\",101,2021-10001,jnunez,\"A, B\",87.5\r\n";
  const std::string moodle = replaced(kGermanWorksheet, ";;100,00;Ja", ";87,5;100,00;Ja");
  for (const char* encoding : {"UTF-8", "CP1252", "UTF-16", "UTF-16BE"}) {
    const auto saved = [&](const std::string& text) {
      return recode(text, "UTF-8", encoding).value();
    };
    CHECK(filled_in(saved(kCanvasExport)) == saved(canvas));
    CHECK(filled_in(saved(kGermanWorksheet)) == saved(moodle));
  }
  const std::string korean =
      "\uFEFF식별자,이름,상태,성적,최고 성적,성적 변경 가능\n\"참여자 "
      "71\",김민수,제출,\"{}\",\"100,00\",예";
  CHECK(filled_in(replaced(korean, "{}", "")) == replaced(korean, "{}", "87,5"));
  CHECK(filled_in("id,name,note,grade\n1,Ann\n") == "id,name,note,grade\n1,Ann,,87.5\n");
  CHECK_THAT(filled_in("LastName,FirstName,ID,Section,HW4 (70),HW5 (71)\nLee,Ann,11,A,9,\n"),
             Has("LastName,FirstName,ID,Section,HW5 (71)\nLee,Ann,11,A,87.5\n"));
  CHECK_THAT(filled_in(replaced(kCanvasExport, "100.00", "\"1,000.00\""),
                       {.title = "HW5", .max_score = 100, .out_of = 1000}),
             Has(",875\r\n"));
}

TEST_CASE("a column that may be the wrong one, or of another scale, is asked about") {
  CHECK_THROWS_WITH(filled_in(kCanvasExport, {.max_score = 100}),
                    Has("give --column") && Has(" 7  HW4 (70)\n   8  HW5 (71)"));
  CHECK(filled_in(kCanvasExport, {.column = "8", .max_score = 100}) == filled_in(kCanvasExport));
  CHECK_THROWS_WITH(filled_in(kCanvasExport, {.column = "ID", .max_score = 100}),
                    Has("is not a column of grades"));
  CHECK_THROWS_WITH(filled_in(kCanvasExport, {.column = "HW4", .max_score = 100}),
                    Has("is out of 50, and the rubric out of 100; give --out-of 50"));
  CHECK_THAT(filled_in(kCanvasExport, {.column = "HW4", .max_score = 100, .out_of = 50}),
             Has("\"A, B\",43.75\r\n"));

  const auto only = [](const std::string& assignment, const std::string& grade) {
    return formatted("Student,ID,Section,{} (500)\n\"Lee, Ann\",11,A,{}\n", assignment, grade);
  };
  for (const char* assignment : {"HW4", "Quiz", "HW5 report"})
    CHECK_THROWS_WITH(filled_in(only(assignment, "91")),
                      Has("has grades already") && Has("give --column"));
  CHECK_THROWS_WITH(filled_in(only("HW4", "91"), {.max_score = 100}), Has("has no title"));
  CHECK_THROWS_WITH(filled_in(only("Homework 6", "")), Has("has a different number"));
  CHECK(filled_in(only("Homework 5", "")) == only("Homework 5", "87.5"));
  CHECK(filled_in(only("HW 5", "91")) == only("HW 5", "87.5"));

  const std::string worksheet = worksheet_of({{1, "Ann"}});
  CHECK_THROWS_WITH(filled_in(replaced(replaced(worksheet, "Maximum Grade", "Scale"), "100.00",
                                       "\"Fail\nPass\"")),
                    Has("grades on a scale"));
  CHECK_THROWS_WITH(
      filled_in(replaced(worksheet, "100.00", "50.00"), {.max_score = 100, .out_of = 100}),
      Has("Moodle would skip the higher scores"));
  CHECK_THROWS_WITH(filled_in(worksheet, {.column = "Last modified (grade)", .max_score = 100}),
                    Has("is not a column of grades"));
}

TEST_CASE("each grade that is changed, and each cell that is left, is listed") {
  const Course course;
  course.write("book.csv", "id,grade\nann,91\nbo,80.00\ncy,EX\ndi,55\ned,EX\nfay,\n");
  for (const char* id : {"ann", "bo", "cy", "ed"})
    course.hand_in(std::string(id) + "/kernel.cl", 80);
  course.hand_in("fay/a.cl", 70);
  course.hand_in("fay/b.cl", 60);
  course.write("o.csv", "id,score,adjust,reason\ndi,,5,Bonus\ned,75,,No longer excused\n");
  const FilledGradebook report =
      course.grade({.gradebook = "book.csv", .overrides = "o.csv"}).gradebook.value();
  CHECK(report.changed == Lines{"ann from 91 to 80", "ed from EX to 75"});
  CHECK(report.left == Lines{"cy keeps the existing grade 'EX'", "di keeps the existing grade '55'",
                             "fay would get 70, once you confirm the submission"});
  CHECK(course.result("gradebook.csv") == "id,grade\nann,80\nbo,80\ncy,EX\ndi,55\ned,75\nfay,\n");
  CHECK_THAT(course.result("index.html"), Has("changed: ann from 91 to 80"));
}

TEST_CASE("no cell that Moodle will skip is counted as filled") {
  const Course course;
  course.write("sheet.csv", kGermanWorksheet);
  for (const char* entry : {"José Núñez_71", "Ann Lee_72", "Bo Ng_73"})
    course.hand_in(entry + std::string("_assignsubmission_file/kernel.cl"), 100);
  course.write("o.csv", "id,adjust,reason\nJosé Núñez,5,Bonus\n");
  const FilledGradebook report =
      course.grade({.gradebook = "sheet.csv", .overrides = "o.csv"}).gradebook.value();
  CHECK(report.filled == 1);
  CHECK_THAT(course.result("gradebook.csv"),
             Has("abgegeben;100;100,00;Ja;-;") && Has("abgegeben;;100,00;Nein"));
  CHECK_THAT(join(report.notes, "\n"), Has("José Núñez earned 105 but gets 100"));
  CHECK_THAT(join(report.left, "\n"), Has("Bo Ng has a grade that is locked"));
  CHECK_THAT(join(report.may_be_skipped, "\n"), Has("Ann Lee: ") && Has("cannot read the date"));
}

TEST_CASE("a changed grade in a worksheet that may have been uploaded asks for a fresh one") {
  const Course course;
  const Course::Options options{.gradebook = "sheet.csv"};
  course.write("sheet.csv", worksheet_of({{1, "Ann"}, {2, "Bo"}}));
  course.hand_in("Ann_1_assignsubmission_file/kernel.cl", 70);
  course.hand_in("Bo_2_assignsubmission_file/kernel.cl", 80);
  CHECK(course.grade(options).gradebook->filled == 2);
  course.write("uploaded.csv", course.result("gradebook.csv"));
  course.hand_in("Ann_1_assignsubmission_file/kernel.cl", 90);
  for (int run = 0; run < 2; run++) {
    const FilledGradebook report = course.grade(options).gradebook.value();
    CHECK(report.filled == 1);
    CHECK_THAT(join(report.may_be_skipped, "\n"),
               Has("Ann: ") && Has("fresh worksheet") && !Has("Bo"));
    CHECK(course.result("gradebook.csv") ==
          worksheet_of({{.number = 1, .name = "Ann", .grade = "90"},
                        {.number = 2, .name = "Bo", .grade = "80"}}));
  }
  const std::string date = "Monday, 7 December 2026, 10:00 AM";
  course.write("sheet.csv",
               worksheet_of({{.number = 1, .name = "Ann", .grade = "70.00", .date = date},
                             {.number = 2, .name = "Bo", .grade = "80.00", .date = date}}));
  const FilledGradebook fresh = course.grade(options).gradebook.value();
  CHECK((fresh.filled == 2 && fresh.changed == Lines{"Ann from 70.00 to 90"}));

  std::filesystem::remove_all(course.path("out"));
  CHECK(course.grade({.gradebook = "uploaded.csv"}).gradebook->may_be_skipped.size() == 1);
}
