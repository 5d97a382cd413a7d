#pragma once

#include <optional>
#include <string>
#include <vector>

#include "download/file_names.h"
#include "roster/sheet.h"

namespace sgemm::grader {

struct Student {
  std::string id;  // that the reports use
  std::string name;
  std::vector<std::string> keys;  // numbers, logins and addresses
  Platform platform = Platform::none;
  std::string number;  // that platform's
  bool late = false;
  std::optional<size_t> row;  // of the sheet
};

// A list of students: a Canvas gradebook, a Moodle worksheet, or any table with ids or names.
struct Roster {
  Sheet sheet;
  Platform platform = Platform::none;
  std::vector<Student> students;
};

// Throws InputError.
Roster read_roster(const std::filesystem::path& path);

// A student's number, login or address without what a spreadsheet has added. Throws InputError if
// digits were lost.
std::string read_key(const Sheet& sheet, const CsvRow& row, size_t column);

}  // namespace sgemm::grader
