#include "base/format.h"
#include "base/strings.h"
#include "check/record_store.h"
#include "harness/input/decode.h"
#include "score/grades.h"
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

Roster roster_of(const std::string& bytes, const std::string& encoding = "") {
  const Scratch scratch;
  return read_roster(scratch.write("list.csv", bytes), encoding);
}

std::string students_in(const std::string& bytes, const std::string& encoding = "") {
  std::string text;
  for (const Student& student : roster_of(bytes, encoding).students)
    text += formatted("{}={}{}{};", student.id, student.name, student.number,
                      student.status && student.status->late ? " late" : "");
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
        replaced(plain, "\n", "\r"), "\uFEFF" + plain, saved_as("\uFEFF" + plain, "UTF-16BE"),
        saved_as(plain, "UTF-32"), saved_as(plain, "UTF-16"), saved_as(plain, "UTF-16LE"),
        "sep=;\n" + replaced(plain, ",", ";"), "Students of HW5,\n,\n" + plain + ",\n\n",
        plain + "Total,2\n", replaced(plain, "é", "e\u0301"), replaced(plain, "1001", "1001.0"),
        replaced(plain, "1001", "\"1,001\""), replaced(plain, "1001", "'1001"),
        replaced(plain, "id,name", " \"Student ID\" , FULL NAME"),
        std::string("Last name;First name;ID\nNúñez;José;1001\nLee;Ann;1002")}) {
    INFO(printable(bytes));
    CHECK(students_in(bytes) == "1001=José Núñez;1002=Ann Lee;");
  }
  CHECK(students_in("name\nLee, Ann\n") == "Lee, Ann=Lee, Ann;");
  CHECK(
      students_in("Status,Full name,Identifier\nSubmitted – 1 day late,Ann Lee,Participant 72\n") ==
      "Ann Lee=Ann Lee72 late;");
  CHECK(students_in(kCanvas) == "jnunez=Núñez, José101;alee=Lee, Ann102;");
  CHECK(students_in(kGermanMoodle) == "José Núñez=José Núñez71 late;Ann Lee=Ann Lee72;");
}

TEST_CASE(
    "a table that is not Unicode is read in the encoding that is given, and never by a guess") {
  for (const auto& [name, encoding] : {std::pair<std::string, const char*>{"Zoë Ng", "CP1252"},
                                       {"José Núñez", "MACINTOSH"},
                                       {"김민수", "CP949"},
                                       {"Łukasz Żak", "CP1250"}}) {
    const std::string text = "id,name\n1,Ann\n2," + name + "\n";
    CHECK_THROWS_WITH(students_in(saved_as(text, encoding)),
                      Has("list.csv:3: ") && Has("--table-encoding"));
    CHECK(students_in(saved_as(text, encoding), encoding) == "1=Ann;2=" + name + ";");
    CHECK(students_in(text, encoding) == "1=Ann;2=" + name + ";");
    CHECK(students_in(saved_as(text, "UTF-16"), encoding) == "1=Ann;2=" + name + ";");
  }
  CHECK_THROWS_WITH(students_in("name\nZo\xEB\n", "CP949"), Has("'Zo\\xeb' is not in CP949"));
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
  CHECK(
      matches({"hw5-ann-lee", "hw5-ANN", "NUNEZ_Jose", "김민수", "7", "visitor"}, {&roster}) ==
      "007<7 ann<hw5-ANN ann-lee<hw5-ann-lee jn<NUNEZ_Jose k1< k2< zed< ?visitor (the name matches "
      "nobody on the roster) ?김민수 (the name could mean k1 or k2) ");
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
  CHECK(matches({"leeann_555_1_kernel.cl", "x_101_2_kernel.cl"}, {nullptr, &canvas}) ==
        "alee< jnunez<x_101_2_kernel.cl ?leeann_555_1_kernel.cl (the name matches nobody on the "
        "roster) ");
  const Roster logins = roster_of("identifier,github_username\n2021-10002,octo\n");
  CHECK_THAT(matches({"hw5-octo", "hw5-cat"}, {&logins, &canvas}),
             Has("2021-10002<hw5-octo ?hw5-cat"));
}

TEST_CASE("a last row is one of totals only if it names no student") {
  for (const char* row : {"cy,Cy Young,Average", "cy,Total,", "1003,,Average", "total,Tom Tal,"})
    CHECK(roster_of(std::string("id,name,level\nann,Ann Lee,Good\n") + row).students.size() == 2);
  for (const char* row : {"Total,,2", ",Average,\"85,5 %\"", "Summe"})
    CHECK(roster_of(std::string("id,name,level\nann,Ann Lee,Good\n") + row).students.size() == 1);
  CHECK_THROWS_WITH(students_in(replaced(kCanvas, ",102,", ",,")), Has(":5: 'Lee, Ann' has no ID"));
}

TEST_CASE("Moodle's status is read in each language that the manual lists") {
  for (const char* status :
       {"Submitted for grading - 2 hours 5 mins late - Graded",
        "Zur Bewertung abgegeben - 1 Tag zu spät", "Zur Bewertung abgegeben - 2 Stunden später",
        "Opdracht ingestuurd om te beoordelen - 2 uren laat",
        "Remis pour évaluation - En retard de 2 heures", "Enviado para calificar - 2 horas después",
        "Enviado para calificar - 2 horas de retraso", "S'ha tramès per qualificar - 2 hores tard",
        "Consegnato per la valutazione - 2 ore in ritardo",
        "Submetido para avaliação - '2 horas' atrasado",
        "채점을 위해 제출되었습니다. - 2 시간 늦음", "Draft (not submitted) - 3 days late"}) {
    INFO(status);
    const MoodleStatus read = read_moodle_status(status);
    CHECK((read.late && !read.may_be_late && !read.nothing_submitted));
  }
  for (const char* status :
       {"No submission - Assignment is overdue by: 2 days", "Keine Abgabe",
        "Geen ingestuurde opdracht", "Pas de travail remis - Le devoir est en retard de 2 jours",
        "Sin entrega", "No s'ha tramès", "Consegna mancante", "Não submetido", "Nenhuma submissão",
        "제출이 없습니다."}) {
    INFO(status);
    const MoodleStatus read = read_moodle_status(status);
    CHECK((read.nothing_submitted && !read.late && !read.may_be_late));
  }
  const MoodleStatus extended = read_moodle_status(
      "Enviado para calificar - Plazo ampliado hasta: lunes, 7 de diciembre de 2026, 5:00 de la "
      "tarde");
  CHECK((!extended.late && !extended.may_be_late));
  CHECK(read_moodle_status("已提交 - 2 小时之后").may_be_late);
}

TEST_CASE("lateness and overrides come after the marks") {
  const std::vector<Override> overrides =
      read_overrides(remembered_overrides(fixture("formats")), 100);
  REQUIRE(overrides.size() == 3);
  CHECK((overrides[0].reason == "Right by hand, see mail" && overrides[2].file == "old/kernel.cl"));
  const auto score = [](std::optional<double> earned, std::optional<Override> change) {
    Grade grade{
        .override = std::move(change), .receipt = {.late = true}, .mark = {.score = earned}};
    finish(grade, {.late_cost = 0.25});
    return grade.mark.score;
  };
  CHECK(score(80, {}) == 60);
  CHECK(score({}, overrides[0]) == 55.5);
  CHECK(score(80, overrides[1]) == 55);
  CHECK(!score({}, overrides[1]));

  const Scratch scratch;
  const auto read_row = [&](const std::string& row, double max_score) {
    return read_overrides(scratch.write("o.csv", "id,score,adjust,reason\n" + row), max_score);
  };
  for (const auto& [row, cause] : {std::pair{"ann,5,,", "give a reason"},
                                   {"ann,five,,why", "must be a number"},
                                   {"ann,+5,,why", "use the column adjust"},
                                   {"ann,850,,why", "is 850, and the rubric is out of 100"},
                                   {"ann,,850,why", "more than all 100 points"},
                                   {"ann,,-250,why", "more than all 100 points"},
                                   {"ann,,,why", "fill in score"}})
    CHECK_THROWS_WITH(read_row(row, 100), Has("o.csv:2: ") && Has(cause));
  CHECK(read_row("ann,100,,why", 100)[0].score == 100);
  CHECK_THROWS_WITH(read_row("ann,\"1,000\",,why", 1000), Has("could mean 1 or 1000"));
}
