#pragma once

#include <optional>
#include <string>
#include <vector>

#include "intake/download/file_names.h"
#include "intake/roster/moodle_status.h"
#include "intake/roster/sheet.h"

namespace sgemm::grader {

struct Student {
  std::string id;  // that the reports use
  std::string name;
  std::vector<std::string> keys;  // numbers, logins and addresses
  Platform platform = Platform::none;
  std::string number;         // that platform's
  std::string platform_name;  // as that platform spells it
  std::string identifier;     // Moodle's: "Participant 12"
  std::optional<size_t> row;  // of the sheet
  std::optional<MoodleStatus> status;
  std::optional<std::string> group;  // empty if the student is known to be in none
  std::string section;
  // Of a Moodle worksheet whose headers are not known, the cells that could hold the group.
  std::vector<std::string> unread_cells;
};

// A list of students: a Canvas gradebook, a Moodle worksheet, or any table with ids or names.
struct Roster {
  Sheet sheet;
  Platform platform = Platform::none;
  std::vector<Student> students;

  const CsvRow& row_of(const Student& student) const { return sheet.rows()[student.row.value()]; }
};

// Throws InputError.
Roster read_roster(const std::filesystem::path& path, const std::string& encoding = "");

// A roster with a column of groups, such as Canvas's export of a group set. Throws InputError.
Roster read_groups(const std::filesystem::path& path, const std::string& encoding = "");

// A student's number, login or address without what a spreadsheet has added. Throws InputError if
// digits were lost.
std::string read_key(const Sheet& sheet, const CsvRow& row, size_t column);

}  // namespace sgemm::grader
