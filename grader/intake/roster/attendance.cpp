#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "intake/roster/enrolment_steps.h"

namespace sgemm::grader {
namespace {

struct Turnout {
  int64_t present = 0;
  int64_t absent = 0;
};

bool has_handed_in(const Enrolled& student) {
  return student.keeps_grade || !student.submission.origins.empty();
}

}  // namespace

void read_lateness(const std::vector<Student>& students, Enrolment& enrolment) {
  std::map<std::string, MoodleStatus> of_groups;
  for (size_t i = 0; i < students.size(); i++) {
    const std::string& group = enrolment.students[i].submission.group;
    if (!group.empty() && students[i].status && !students[i].status->nothing_submitted)
      of_groups.emplace(group, *students[i].status);
  }
  for (size_t i = 0; i < students.size(); i++) {
    Submission& submission = enrolment.students[i].submission;
    std::optional<MoodleStatus> status = students[i].status;
    if (status && status->nothing_submitted && of_groups.contains(submission.group))
      status = of_groups.at(submission.group);
    if (status) submission.late = status->late;
    if (submission.platform != Platform::moodle) continue;
    if (!status) {
      submission.unclear_lateness =
          "Moodle's download does not say who was late; give its worksheet as --gradebook or "
          "--roster";
    } else if (status->nothing_submitted) {
      submission.unclear_lateness =
          "the worksheet is older than this work, which may be late; download the worksheet again";
    } else if (status->may_be_late) {
      submission.unclear_lateness = formatted(
          "the worksheet says {}, which may mean that the work was late; download the worksheet "
          "with Moodle set to English",
          quote(status->text));
    }
  }
}

void doubt_absences(const std::vector<Student>& students, bool has_unknown_group,
                    Enrolment& enrolment) {
  constexpr int64_t kFewestInClass = 5;
  constexpr int64_t kFewestInSection = 2;
  Turnout whole;
  std::map<std::string, Turnout> sections;
  for (size_t i = 0; i < students.size(); i++) {
    for (Turnout* turnout : {&whole, &sections[students[i].section]})
      (has_handed_in(enrolment.students[i]) ? turnout->present : turnout->absent)++;
  }
  const bool has_misnamed = std::ranges::any_of(enrolment.strays, &Stray::may_be_misnamed);
  const bool has_doubtful_match = std::ranges::any_of(
      enrolment.students,
      [](const Enrolled& student) { return student.submission.may_be_anothers; });
  const auto doubt_on = [&](const Student& student) -> std::string {
    const bool has_status = student.status && !student.status->text.empty();
    if (!student.unread_cells.empty())
      return "the worksheet may record a submission, in a language that sgemm cannot read";
    if (has_status && !student.status->nothing_submitted)
      return "the worksheet says " + quote(student.status->text);
    if (has_misnamed) return "an entry of the download that matches nobody may be theirs";
    if (has_status && enrolment.platform == Platform::moodle) return "";
    if (has_unknown_group) {
      return student.group
                 ? "some files are named for a group that --groups does not have, which may be "
                   "theirs"
                 : "some files seem to be named for groups, and this student may be in such a "
                   "group; give --groups";
    }
    if (has_doubtful_match)
      return "an entry that was matched with another student, with some doubt, may be theirs";
    if (!enrolment.is_class) return "PATH is only one submission";
    if (whole.absent >= kFewestInClass && whole.absent > whole.present)
      return "most students have no submission, so PATH may hold only a part of the class";
    const Turnout& section = sections.at(student.section);
    if (!student.section.empty() && section.present == 0 && section.absent >= kFewestInSection)
      return formatted("nobody in the section {} has a submission, so PATH may lack that section",
                       student.section);
    return "";
  };
  for (size_t i = 0; i < students.size(); i++) {
    if (has_handed_in(enrolment.students[i])) continue;
    if (const std::string doubt = doubt_on(students[i]); !doubt.empty())
      enrolment.students[i].submission.doubts.push_back("nothing was found for this student, but " +
                                                        doubt);
  }
}

}  // namespace sgemm::grader
