#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "intake/download/names.h"
#include "intake/roster/directory.h"
#include "intake/roster/enrolment_steps.h"

namespace sgemm::grader {
namespace {

// The same student in another table.
const Student* counterpart(const Student& student, const Roster& table,
                           const Directory& directory) {
  const auto only = [&](const Match& match) {
    return match.students.size() == 1 ? &table.students[*match.students.begin()] : nullptr;
  };
  if (student.platform == table.students[0].platform && !student.number.empty())
    return only(directory.find({"", student.platform, student.number}));
  for (const std::string& key : student.keys) {
    const Match match = directory.find_exactly(key);
    const Student* const listed = only(match);
    if (listed == nullptr) continue;
    // A roster's own numbers may be the platform's for other students, by chance.
    const bool is_chance = match.by == Match::By::number &&
                           (student.name.empty() ? listed->platform == Platform::moodle
                                                 : !names_overlap(student.name, listed->name));
    if (!is_chance) return listed;
  }
  if (student.platform == Platform::canvas) {
    const Student* const listed = only(directory.find_exactly(student.number));
    if (listed != nullptr && listed->platform == Platform::none &&
        (listed->name.empty() || names_overlap(student.name, listed->name)))
      return listed;
  }
  return only(directory.find_exactly(student.name));
}

// Calls `add` with each student and that student's row of the table.
void for_each_listed(std::vector<Student>& students, const Roster& table,
                     const std::function<void(Student&, const Student&)>& add) {
  const Directory directory(table.students);
  std::map<const Student*, std::string> taken;
  for (Student& student : students) {
    const Student* const listed = counterpart(student, table, directory);
    if (listed == nullptr) continue;
    if (const auto [first, is_new] = taken.emplace(listed, student.id); !is_new) {
      throw InputError(formatted(
          "both {} and {} of the roster match {} of {}; add a column of the same student ids to "
          "both tables",
          quote(first->second), quote(student.id), quote(listed->id), table.sheet.name()));
    }
    add(student, *listed);
  }
  if (taken.empty()) {
    throw InputError(
        formatted("no student of the roster, such as {}, is in {}; give the table of this course, "
                  "with a column of the same ids or names",
                  quote(students[0].id), table.sheet.name()));
  }
}

void add_identity(Student& student, const Student& listed) {
  student.keys.insert(student.keys.end(), listed.keys.begin(), listed.keys.end());
  if (student.name.empty()) student.name = listed.name;
  if (student.platform != Platform::none || listed.platform == Platform::none) return;
  student.platform = listed.platform;
  student.number = listed.number;
  student.platform_name = listed.name;
  student.identifier = listed.identifier;
}

}  // namespace

std::vector<Student> join_tables(const ClassLists& lists) {
  const Roster* const first = lists.first();
  if (first == nullptr) return {};
  std::vector<Student> students = first->students;
  for (Student& student : students) {
    student.platform_name = student.name;
    if (first != lists.gradebook) student.row.reset();
  }
  if (lists.gradebook != nullptr && first != lists.gradebook) {
    for_each_listed(students, *lists.gradebook, [](Student& student, const Student& listed) {
      add_identity(student, listed);
      student.row = listed.row;
      student.section = listed.section;
      if (listed.group) student.group = listed.group;
      if (listed.status) student.status = listed.status;
      if (!listed.unread_cells.empty()) student.unread_cells = listed.unread_cells;
    });
  }
  if (lists.groups != nullptr && first != lists.groups) {
    for_each_listed(students, *lists.groups, [](Student& student, const Student& listed) {
      add_identity(student, listed);
      student.group = listed.group;
    });
  }
  std::ranges::sort(students, {}, &Student::id);
  return students;
}

}  // namespace sgemm::grader
