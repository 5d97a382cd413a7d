#include "roster/enrolment.h"

#include <algorithm>

#include "core/format.h"
#include "core/strings.h"
#include "names/names.h"
#include "roster/directory.h"

namespace sgemm::grader {
namespace {

std::string ids_of(const std::set<size_t>& found, const std::vector<Student>& students) {
  std::vector<std::string> ids;
  ids.reserve(found.size());
  for (const size_t i : found) ids.push_back(students[i].id);
  return join(ids, " or ");
}

size_t index_named(const std::vector<Student>& students, const std::string& text,
                   const std::string& asker) {
  const std::set<size_t> found = Directory(students).find_exactly(composed(text)).students;
  if (found.size() == 1) return *found.begin();
  throw InputError(formatted("{} names {}, {}; --dry-run lists the ids", asker, quote(text),
                             found.empty() ? "and no submission has that name"
                                           : "which could be " + ids_of(found, students)));
}

// The roster's students, each with the row, number and keys that the gradebook has for them.
std::vector<Student> students_of(const ClassLists& lists) {
  if (lists.roster == nullptr)
    return lists.gradebook != nullptr ? lists.gradebook->students : std::vector<Student>{};
  std::vector<Student> students = lists.roster->students;
  for (Student& student : students) student.row.reset();
  if (lists.gradebook == nullptr) return students;
  const Directory directory(lists.gradebook->students);
  std::map<size_t, std::string> taken;
  for (Student& student : students) {
    std::set<size_t> found;
    if (student.platform == lists.gradebook->platform && !student.number.empty())
      found = directory.find({"", student.platform, student.number}).students;
    for (const std::string& key : student.keys)
      found = found.size() == 1 ? found : directory.find_exactly(key).students;
    if (found.size() != 1) found = directory.find_exactly(student.name).students;
    if (found.size() != 1) continue;
    const Student& listed = lists.gradebook->students[*found.begin()];
    if (const auto [first, is_new] = taken.emplace(*found.begin(), student.id); !is_new) {
      throw InputError(
          formatted("both {} and {} of the roster match {} of the gradebook; give the roster a "
                    "column of ids that the gradebook has",
                    quote(first->second), quote(student.id), quote(listed.id)));
    }
    student.keys.insert(student.keys.end(), listed.keys.begin(), listed.keys.end());
    student = {student.id,    student.name.empty() ? listed.name : student.name,
               student.keys,  listed.platform,
               listed.number, student.late || listed.late,
               listed.row};
  }
  return students;
}

bool has_origin(const Submission& submission, const std::string& file) {
  return std::ranges::any_of(submission.origins, [&](const std::string& origin) {
    return origin == file || origin + "/" == file;
  });
}

void hand_to(Enrolled& student, Submission submission, const std::string& how) {
  Submission& own = student.submission;
  if (own.origins.empty()) {
    submission.id = own.id;
    submission.name = own.name;
    submission.late = own.late;
    own = std::move(submission);
    student.matched_by = how;
    return;
  }
  own.review.push_back(
      formatted("both {} and {} match this student, and are taken as one submission",
                own.origins[0], submission.origins[0]));
  merge_into(own, std::move(submission));
}

void match_all(std::vector<Submission> submissions, const ClassLists& lists, Enrolment& enrolment) {
  const std::vector<Student>& students = enrolment.known_as;
  const Directory directory(students);
  for (const Student& student : students)
    enrolment.students.push_back(
        {.submission = {.id = student.id, .name = student.name, .late = student.late},
         .gradebook_row = student.row});
  bool matched = false;
  for (Submission& submission : submissions) {
    Match match = directory.find({submission.name, submission.platform, submission.number});
    for (const Override& entry : lists.overrides) {
      if (has_origin(submission, composed(entry.file)))
        match = {{index_named(students, entry.id, entry.place)}, "an override"};
    }
    if (match.students.size() == 1) {
      hand_to(enrolment.students[*match.students.begin()], std::move(submission), match.how);
      matched = true;
      continue;
    }
    for (const std::string& origin : submission.origins)
      enrolment.strays.push_back(
          {origin,
           match.students.empty() ? "it matches nobody on the roster"
                                  : "it could be " + ids_of(match.students, students),
           submission.platform == Platform::none || submission.platform != students[0].platform});
  }
  if (matched) return;
  throw InputError(
      formatted("no submission, such as {}, matches a student of {}, such as {}; give the list of "
                "this course and assignment",
                quote(enrolment.strays.back().origin),
                (lists.roster != nullptr ? lists.roster : lists.gradebook)->sheet.name(),
                quote(students[0].id)));
}

void take_as_they_come(std::vector<Submission> submissions, Enrolment& enrolment) {
  for (Submission& submission : submissions) {
    enrolment.known_as.push_back(
        {.id = submission.id, .name = submission.name, .number = submission.number});
    enrolment.students.push_back({std::move(submission)});
  }
}

void apply_override(const Override& entry, Enrolled& student) {
  if (student.override)
    throw InputError(formatted("{}: {} has an override at {} too; make them one row", entry.place,
                               quote(entry.id), student.override->place));
  student.override = entry;
  Submission& submission = student.submission;
  const std::string file = composed(entry.file);
  if (std::ranges::any_of(submission.files, [&](const HandedFile& own) {
        return own.entry.path == file && FileName(file).is_kernel();
      })) {
    submission.chosen = file;
  } else if (!file.empty() && !has_origin(submission, file)) {
    throw InputError(formatted(
        "{}: {} is no .cl file of {}, nor an entry that matches nobody; write it as --dry-run does",
        entry.place, quote(file), quote(submission.id)));
  }
}

}  // namespace

Enrolled& Enrolment::named(const std::string& text, const std::string& asker) {
  return students[index_named(known_as, text, asker)];
}

Enrolment enrol_class(const std::filesystem::path& path, Sorting sorting, const ClassLists& lists) {
  Enrolment enrolment{.known_as = students_of(lists)};
  std::ranges::sort(enrolment.known_as, {}, &Student::id);
  const Directory directory(enrolment.known_as);
  if (!enrolment.known_as.empty())
    sorting.is_enrolled = [&](const Label& label) {
      return !directory.find(label).students.empty();
    };
  Download download = read_download(path, sorting);
  enrolment.platform = download.platform;
  enrolment.strays = std::move(download.strays);
  if (sorting.is_enrolled) {
    match_all(std::move(download.submissions), lists, enrolment);
  } else {
    take_as_they_come(std::move(download.submissions), enrolment);
  }
  for (const Override& entry : lists.overrides)
    apply_override(entry, enrolment.named(entry.id, entry.place));
  return enrolment;
}

}  // namespace sgemm::grader
