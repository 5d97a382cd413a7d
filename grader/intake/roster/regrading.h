#pragma once

#include "intake/roster/enrolment.h"

// Grading a part of a class again, into the results of the whole.
namespace sgemm::grader {

// Those whose entry of an earlier download PATH is, or whose kernel in that entry it leads to.
std::vector<const EarlierGrade*> earlier_authors(const std::filesystem::path& path,
                                                 const Download& download,
                                                 const std::vector<EarlierGrade>& earlier);

// Marks those that keep their grades, and adds the ones that this run does not know to both lists.
void keep_earlier_grades(const std::vector<EarlierGrade>& earlier, bool has_roster,
                         std::vector<Student>& students, Enrolment& enrolment);

}  // namespace sgemm::grader
