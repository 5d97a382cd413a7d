#include "intake/roster/roster.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "intake/download/names.h"
#include "intake/roster/platform_sheets.h"

namespace sgemm::grader {
namespace {

using Names = std::initializer_list<std::string_view>;

// docs/intake.md lists the English ones.
const Names kIdColumns = {"studentid", "studentnumber", "idnumber", "sisuserid",      "sid",
                          "id",        "identifier",    "userid",   "matrikelnummer", "학번"};
const Names kLoginColumns = {"login", "loginid", "username",     "sisloginid",
                             "netid", "user",    "benutzername", "아이디"};
const Names kGitColumns = {"githubusername", "github", "gitlab", "repository", "repo", "folder"};
const Names kAddressColumns = {"email", "emailaddress", "mail", "emailadresse", "이메일"};
const Names kNameColumns = {"fullname", "studentname", "student", "name",
                            "nom",      "nombre",      "성명",    "이름"};
const Names kGivenColumns = {"firstname", "givenname", "first", "vorname", "prenom"};
const Names kFamilyColumns = {"lastname", "surname",   "familyname", "last",
                              "nachname", "apellidos", "성"};

const Names kGroupColumns = {"groupname", "group",  "gruppe", "groep", "groupe",   "grupo",
                             "grup",      "gruppo", "그룹",   "모둠",  "teamname", "team"};
const Names kStatusColumns = {"status",  "statut", "etat",  "estado",
                              "estatus", "estat",  "stato", "상태"};

bool is_plain_header(const CsvRow& row) {
  return std::ranges::any_of(std::array{kIdColumns, kLoginColumns, kGitColumns, kAddressColumns,
                                        kNameColumns, kFamilyColumns},
                             [&](Names names) { return find_column(row, names).has_value(); });
}

// A row of totals has a word such as "Total" among numbers. A row with other text is a student's.
bool is_total(const CsvRow& row) {
  const auto is_total_word = [](const std::string& cell) {
    return is_among(squeezed(cell), {"total", "totals", "average", "summe", "합계"});
  };
  const auto first = std::ranges::find_if(row.cells, std::not_fn(&std::string::empty));
  return is_total_word(*first) && std::all_of(first, row.cells.end(), [&](const std::string& cell) {
           return is_total_word(cell) ||
                  cell.find_first_not_of("0123456789.,-% ") == std::string::npos;
         });
}

class StudentReader {
 public:
  StudentReader(const Sheet& sheet, Platform platform)
      : sheet_(sheet),
        name_(sheet.column(kNameColumns)),
        given_(sheet.column(kGivenColumns)),
        family_(sheet.column(kFamilyColumns)) {
    if (platform != Platform::moodle) return;
    const std::vector<size_t> grades = moodle_grade_columns(sheet.header(), sheet.rows());
    grade_ = grades.empty() ? sheet.header().cells.size() : grades[0];
  }

  // Canvas's export of a group set has the logins and the ids of its gradebook.
  Student canvas_member(const CsvRow& row) const {
    Student student{.name = name_in(row),
                    .platform = Platform::canvas,
                    .number = read_key(sheet_, row, sheet_.column({"canvasuserid"}).value()),
                    .group = sheet_.cell(row, {"groupname"})};
    add_keys(student, row, {"loginid", "userid"});
    student.id = student.keys.empty() ? student.name : student.keys[0];
    return student;
  }

  Student plain(const CsvRow& row) const {
    Student student{.name = name_in(row)};
    for (const Names names : {kIdColumns, kLoginColumns, kGitColumns, kAddressColumns})
      add_keys(student, row, names);
    const bool is_address = !student.keys.empty() && contains(student.keys[0], "@");
    student.id = student.keys.empty() || (is_address && !student.name.empty()) ? student.name
                                                                               : student.keys[0];
    return student;
  }

  // The rows of points possible and of posting policies have no ID.
  Student canvas(const CsvRow& row) const {
    Student student{.name = name_in(row),
                    .platform = Platform::canvas,
                    .number = read_key(sheet_, row, sheet_.column({"id"}).value())};
    if (student.name.empty()) student.name = row.cell(0);
    add_keys(student, row, {"sisloginid", "sisuserid", "integrationid"});
    if (student.number.empty() && !student.keys.empty())
      throw sheet_.mistake(row, quote(student.name) + " has no ID; export the gradebook again");
    if (student.number.empty() || is_among(student.name, {"Student, Test", "Test Student"}))
      return {};
    student.section = sheet_.cell(row, {"section"});
    student.id = student.keys.empty() ? student.name : student.keys[0];
    return student;
  }

  Student moodle(const CsvRow& row) const {
    const std::string identifier = row.cell(moodle_identifiers(sheet_.header()));
    Student student{.name = name_in(row),
                    .platform = Platform::moodle,
                    .number = moodle_number(identifier),
                    .identifier = identifier};
    if (student.number.empty())
      throw sheet_.mistake(
          row, quote(identifier) + " is not a Moodle identifier; download the worksheet again");
    const auto status = sheet_.column(kStatusColumns);
    // With blind marking there are no names.
    if (student.name.empty()) student.name = status == 1 ? identifier : row.cell(1);
    add_keys(student, row, {"idnumber", "username", "matrikelnummer", "학번"});
    for (size_t column = 0; column < row.cells.size(); column++) {
      if (contains(row.cells[column], "@") && !contains(row.cells[column], " "))
        student.keys.push_back(read_key(sheet_, row, column));
    }
    if (const auto group = sheet_.column(kGroupColumns)) student.group = row.cell(*group);
    if (status) {
      student.status = read_moodle_status(row.cell(*status));
    } else if (!sheet_.column({"identifier"})) {
      read_by_position(student, row);
    }
    student.id = student.name.empty() ? identifier : student.name;
    return student;
  }

 private:
  // The status, and then any group and marker, come just before the grade.
  void read_by_position(Student& student, const CsvRow& row) const {
    for (size_t column = 2; column < grade_; column++) {
      const MoodleStatus status = read_moodle_status(row.cell(column));
      const bool is_settled =
          student.status && (student.status->late || student.status->may_be_late);
      if (!is_settled && (status.late || status.may_be_late || column + 1 == grade_))
        student.status = {status.text, false, status.late, status.may_be_late};
      student.unread_cells.push_back(row.cell(column));
    }
  }

  std::string name_in(const CsvRow& row) const {
    const auto family = family_ ? family_ : name_;
    if (given_ && family) return std::string(trim(row.cell(*given_) + " " + row.cell(*family)));
    if (family_ && name_) return std::string(trim(row.cell(*name_) + " " + row.cell(*family_)));
    return family ? row.cell(*family) : "";
  }

  void add_keys(Student& student, const CsvRow& row, Names columns) const {
    for (const std::string_view name : columns) {
      if (const auto column = sheet_.column({name}); column && !row.cell(*column).empty())
        student.keys.push_back(read_key(sheet_, row, *column));
    }
  }

  const Sheet& sheet_;
  std::optional<size_t> name_;
  std::optional<size_t> given_;
  std::optional<size_t> family_;
  size_t grade_ = 0;  // Moodle's column
};

// Two may share a name, if something else tells them apart.
void require_distinct(Roster& roster) {
  std::map<std::string, int> counts;
  for (const Student& student : roster.students) counts[student.id]++;
  std::map<std::string, int64_t> lines;
  for (Student& student : roster.students) {
    const std::string other = !student.number.empty() ? student.number
                              : student.id == student.name && !student.keys.empty()
                                  ? student.keys[0]
                                  : "";
    if (counts[student.id] > 1 && !other.empty()) student.id += "_" + other;
    const CsvRow& row = roster.row_of(student);
    const auto [first, is_new] =
        lines.emplace(student.number.empty() ? lowercase(student.id) : student.number, row.line);
    if (!is_new)
      throw roster.sheet.mistake(
          row, formatted("{} is also on line {}; remove one row, or give each an id of its own",
                         quote(student.id), first->second));
  }
}

}  // namespace

Roster read_roster(const std::filesystem::path& path, const std::string& encoding) {
  const auto is_header = [](std::span<const CsvRow> rows) {
    return is_plain_header(rows[0]) || is_moodle_header(rows);
  };
  Roster roster{{path,
                 encoding,
                 {is_header,
                  "a column named id, login, email or name, unless it is Canvas's gradebook or "
                  "Moodle's worksheet"}}};
  const Sheet& sheet = roster.sheet;
  std::vector<CsvRow> all = {sheet.header()};
  all.insert(all.end(), sheet.rows().begin(), sheet.rows().end());
  roster.platform = is_moodle_header(all)   ? Platform::moodle
                    : is_canvas_header(all) ? Platform::canvas
                                            : Platform::none;
  const StudentReader reader(sheet, roster.platform);
  const bool is_group_set = sheet.column({"canvasuserid"}) && sheet.column({"groupname"});
  for (size_t i = 0; i < sheet.rows().size(); i++) {
    const CsvRow& row = sheet.rows()[i];
    if (i + 1 == sheet.rows().size() && is_total(row)) break;
    Student student = roster.platform == Platform::canvas   ? reader.canvas(row)
                      : roster.platform == Platform::moodle ? reader.moodle(row)
                      : is_group_set                        ? reader.canvas_member(row)
                                                            : reader.plain(row);
    student.row = i;
    if (!student.id.empty()) roster.students.push_back(std::move(student));
  }
  if (roster.students.empty())
    throw InputError(sheet.name() + " has a header but no students; add a row for each");
  require_distinct(roster);
  return roster;
}

Roster read_groups(const std::filesystem::path& path, const std::string& encoding) {
  Roster roster = read_roster(path, encoding);
  const auto column = roster.sheet.column(kGroupColumns);
  if (!column) {
    throw InputError(roster.sheet.name() +
                     " has no column named group_name, group or team; give Canvas's export of the "
                     "group set, or a table with a row for each student");
  }
  // A platform spells each group in one way, and a person may not.
  std::map<std::string, std::string> spellings;
  for (Student& student : roster.students) {
    if (student.group) continue;
    const std::string name = roster.row_of(student).cell(*column);
    const std::string key = replaced(lowercase(name), " ", "");
    student.group =
        is_among(key, {"-", "none", "n/a"}) ? "" : spellings.emplace(key, name).first->second;
  }
  return roster;
}

std::string read_key(const Sheet& sheet, const CsvRow& row, size_t column) {
  std::string key = row.cell(column);
  if (key.starts_with('\'')) key.erase(0, 1);
  if (contains(lowercase(key), "e+") && parse_points(key)) {
    throw sheet.mistake(row, formatted("{} is {}, which may have lost digits; export the file "
                                       "again, or format the column as text",
                                       sheet.header().cell(column), quote(key)));
  }
  std::string digits(without_zero_fraction(key));
  // 1,001 and 1.001 are a thousand and one, as an id has no fraction.
  for (const std::string mark : {",", ".", " ", "\u202F"}) {
    if (digits.size() > 3 + mark.size() &&
        digits.substr(digits.size() - 3 - mark.size()).starts_with(mark))
      digits = replaced(digits, mark, "");
  }
  return is_number(digits) ? digits : key;
}

}  // namespace sgemm::grader
