// Random classes go from each platform's download to its import, which follows the platform's
// rules.
#include "harness/input/csv.h"
#include "intake/download/names.h"
#include "support/property.h"
#include "unit/course.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

bool one_in(int count) { return pick(1, count) == 1; }

// A student, or a group, with what it has handed in.
struct Coursework {
  std::string group;  // empty for a student who works alone
  std::vector<size_t> members;
  int points = -1;  // if there is no work
  bool late = false;
  bool has_earlier_upload = false;
  bool renames_upload = false;  // so that a person has to choose
  std::string entry;
  std::string kernel;
};

// A student as the platform stores one.
struct Account {
  int number = 0;
  std::string given;
  std::string family;
  size_t team = 0;
  std::string grade;
  std::string other_grade;
  int graded_on = 0;  // a day of December
  bool locked = false;

  std::string name() const { return given + " " + family; }
  std::string login() const { return formatted("u{}", 100 + number); }
  bool operator==(const Account&) const = default;
};

enum class Site { canvas, moodle, older_moodle, git };

class RandomClass {
 public:
  RandomClass()
      : site_(Site(pick(0, 3))),
        has_groups_(one_in(2)),
        knows_groups_(has_groups_ && !(site_ == Site::canvas && one_in(3))) {
    const std::array givens = {"Ann", "José", "민수", "Bo"};
    const std::array families = {"Lee", "Núñez", "김", "O'Neil"};
    // Small numbers, so that those of groups and uploads are also students'.
    for (int number = 1, size = int(pick(2, 9)); number <= size; number++) {
      if (!has_groups_ || teams_.empty() || one_in(2)) add_team();
      teams_.back().members.push_back(accounts_.size());
      Account& account = accounts_.emplace_back(
          Account{number, givens.at(pick(0, 3)), families.at(pick(0, 3)), teams_.size() - 1});
      if (one_in(5)) account.grade = is_moodle() || one_in(2) ? "33.00" : "EX";
      account.graded_on = account.grade.empty() ? 0 : 1;
      account.locked = is_moodle() && one_in(10);
    }
    for (Coursework& team : teams_) hand_in(team);
    course_.write("out/notes.txt", "The teacher's own");
    course_.write("out/feedback/letter.html", "The teacher's own");
    export_tables();
  }

  // The whole class, and then one team whose work has changed, with or without a fresh export.
  void check() {
    grade_and_upload("class");
    Coursework& team = teams_[0];
    team.points = team.points % 100 + 1;
    course_.hand_in(team.kernel, team.points);
    has_stale_export_ = one_in(2);
    if (!has_stale_export_) export_tables();
    const bool is_one_entry = site_ == Site::canvas
                                  ? !team.has_earlier_upload
                                  : site_ != Site::older_moodle || team.members.size() == 1;
    grade_and_upload(is_one_entry && one_in(2) ? "class/" + team.entry : "class");
  }

 private:
  bool is_moodle() const { return site_ == Site::moodle || site_ == Site::older_moodle; }

  void add_team() {
    Coursework& team = teams_.emplace_back();
    const std::array patterns = {"Team_{}", "Team {}", "Rouge é{}", "g{}"};
    if (has_groups_)
      team.group = replaced(patterns.at(pick(0, 3)), "{}", std::to_string(teams_.size()));
    if (teams_.size() > 1 && one_in(4)) return;
    team.points = int(pick(1, 100));
    team.late = one_in(3);
    team.has_earlier_upload = one_in(3);
    team.renames_upload = team.has_earlier_upload && site_ == Site::canvas && one_in(3);
  }

  void hand_in(Coursework& team) {
    if (team.points < 0) return;
    const Account& uploader = accounts_[team.members.at(pick(0, std::ssize(team.members) - 1))];
    if (site_ == Site::canvas) {
      const std::string name = replaced(
          replaced(lowercase(has_groups_ ? team.group : uploader.family + uploader.given), " ", ""),
          "'", "");
      const auto file = [&](const char* own) {
        return formatted("{}{}_{}_{}_{}", name, team.late ? "_LATE" : "", uploader.number,
                         ++uploads_, own);
      };
      if (team.has_earlier_upload) course_.hand_in(file("kernel.cl"), 100 - team.points / 2);
      team.entry = team.kernel = file(team.renames_upload       ? "fixed.cl"
                                      : team.has_earlier_upload ? "kernel-1.cl"
                                                                : "kernel.cl");
      course_.hand_in(team.kernel, team.points);
      return;
    }
    const std::string group = replaced(team.group, "_", " ");
    if (site_ == Site::git) {
      team.entry =
          "hw5-" + (has_groups_ ? team.group : uploader.login()) + (team.late ? "_LATE" : "");
    } else if (has_groups_ && site_ == Site::moodle) {
      team.entry = formatted("{}_{}_assignsubmission_file", group, uploader.team + 1);
    } else {
      team.entry = formatted("{}{}_{}_assignsubmission_file_", has_groups_ ? group + "-" : "",
                             replaced(uploader.name(), "'", ""), uploader.number);
    }
    if (team.has_earlier_upload) course_.hand_in(team.entry + "/kernel.cl", 100 - team.points / 2);
    team.kernel = team.entry + (team.has_earlier_upload ? "/kernel (2).cl" : "/kernel.cl");
    course_.hand_in(team.kernel, team.points);
  }

  void export_tables() {
    std::vector<Participant> participants;
    std::string gradebook =
        "Student,ID,SIS User ID,SIS Login ID,Section,HW4 (70),HW5 (71)\n    Points "
        "Possible,,,,,10.00,100.00\n";
    std::string groups = "name,canvas_user_id,user_id,login_id,sections,group_name\n";
    std::string roster = "login;name;level\n";
    for (const Account& account : accounts_) {
      const Coursework& team = teams_[account.team];
      const std::string status = team.points < 0
                                     ? "No submission - Assignment is overdue by: 2 days"
                                 : team.late ? "Submitted for grading - 2 hours late"
                                             : "Submitted for grading";
      participants.push_back(
          {account.number, account.name(), status, team.group, account.grade,
           account.graded_on == 0
               ? "-"
               : formatted("Monday, {} December 2026, 10:00 AM", account.graded_on),
           account.locked});
      gradebook += formatted("\"{}, {}\",{},,{},A,{},{}\n", account.family, account.given,
                             account.number, account.login(), account.other_grade, account.grade);
      groups += formatted("{},{},,{},A,{}\n", account.name(), account.number, account.login(),
                          team.group);
      roster += formatted("{};{};Average\n", account.login(), account.name());
    }
    course_.write("export.csv", is_moodle() ? worksheet_of(participants, has_groups_) : gradebook);
    course_.write("groups.csv", groups);
    course_.write("roster.csv", roster);
  }

  // Every cell that differs is a change, and so is a blank one.
  void import_into_canvas(const std::vector<CsvRow>& rows) {
    for (const CsvRow& row : rows) {
      const auto number = parse_integer(row.cell(1));
      for (size_t i = 0; number && i < rows[0].cells.size(); i++) {
        if (rows[0].cell(i) == "HW4 (70)") accounts_.at(*number - 1).other_grade = row.cell(i);
        if (rows[0].cell(i) == "HW5 (71)") accounts_.at(*number - 1).grade = row.cell(i);
      }
    }
  }

  void import_into_moodle(const std::vector<CsvRow>& rows) {
    const size_t column = has_groups_ ? 4 : 3;
    const std::vector<CsvRow> exported = split_csv(slurp(course_.path("export.csv")), ',');
    RC_ASSERT(rows.size() == exported.size());
    for (size_t i = 1; i <= accounts_.size(); i++) {
      CsvRow row = rows[i];
      const std::string cell = std::exchange(row.cells[column], exported[i].cells[column]);
      RC_ASSERT(row.cells == exported[i].cells);
      Account& account = accounts_[i - 1];
      const auto points = parse_real(cell);
      const std::string date = row.cell(column + 3);
      const bool is_stale =
          account.graded_on > (date == "-" ? 0 : parse_integer(split(date, ' ')[1]).value());
      if (!points || *points > 100 || points == parse_real(account.grade) || account.locked ||
          is_stale)
        continue;
      account.grade = cell;
      account.graded_on = today_;
    }
  }

  // Whether nothing about the student calls for a person.
  bool is_clear(const Account& account) const {
    const Coursework& team = teams_[account.team];
    const auto absent = std::ranges::count_if(
        accounts_, [&](const Account& one) { return teams_[one.team].points < 0; });
    const bool is_sure_zero = account.grade.empty() && (is_moodle() || absent < 5);
    return knows_groups_ == has_groups_ && !team.renames_upload && !account.locked &&
           account.grade != "EX" && (team.points >= 0 || is_sure_zero) &&
           !(is_moodle() && has_stale_export_ && account.team == 0);
  }

  void grade_and_upload(const std::string& path) {
    today_++;
    auto files = course_.files();
    const Grades grades =
        course_.grade({.path = path,
                       .roster = site_ == Site::git ? "roster.csv" : "",
                       .gradebook = "export.csv",
                       .groups = knows_groups_ && !is_moodle() ? "groups.csv" : ""});
    const auto now = course_.files();
    for (const auto& [name, bytes] : files) {
      if (!name.starts_with("out/") || bytes == "The teacher's own")
        RC_ASSERT(now.at(name) == bytes);
      RC_ASSERT(now.contains(name));
    }
    // The teacher goes on grading while we do.
    for (Account& account : accounts_) account.other_grade = std::to_string(today_);
    const std::vector<Account> before = accounts_;
    const std::vector<CsvRow> rows = split_csv(course_.result("gradebook.csv"), ',');
    is_moodle() ? import_into_moodle(rows) : import_into_canvas(rows);

    RC_ASSERT(grades.submissions.size() == accounts_.size());
    const FilledGradebook& report = grades.gradebook.value();
    RC_ASSERT(report.filled + std::ssize(report.left) + std::ssize(report.may_be_skipped) ==
              std::ssize(accounts_));
    for (const Grade& grade : grades.submissions) {
      const size_t i = grade.gradebook_row.value() - (is_moodle() ? 0 : 1);
      const Coursework& team = teams_[accounts_[i].team];
      const double planted = team.points < 0 ? 0 : team.points * (team.late ? 0.5 : 1);
      const auto is_in = [&](const std::vector<std::string>& lines) {
        return std::ranges::any_of(lines, [&](const std::string& line) {
          return line.starts_with(grade.id + " ") || line.starts_with(grade.id + ":");
        });
      };
      RC_LOG() << grade.id << " from " << team.kernel << ": " << join(grade.mark.review, "; ")
               << "\n";
      RC_ASSERT(accounts_[i].other_grade == before[i].other_grade);
      const bool is_listed = is_in(report.left) || is_in(report.may_be_skipped);
      RC_ASSERT(parse_real(accounts_[i].grade) == planted ||
                (is_listed && accounts_[i] == before[i]));
      RC_ASSERT(!is_listed || !is_clear(before[i]));
      if (!has_stale_export_ && !before[i].grade.empty() &&
          parse_real(before[i].grade) != parse_real(accounts_[i].grade))
        RC_ASSERT(is_in(report.changed));
    }
  }

  Course course_;
  Site site_;
  bool has_groups_;
  bool knows_groups_;
  bool has_stale_export_ = false;
  std::vector<Coursework> teams_;
  std::vector<Account> accounts_;
  int uploads_ = 0;
  int today_ = 1;
};

}  // namespace

TEST_CASE("each student gets the planted grade or is listed, and no other cell or file changes") {
  check_property(200, [] { RandomClass().check(); });
}
