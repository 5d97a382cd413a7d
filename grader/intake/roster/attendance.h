#pragma once

#include "intake/roster/enrolment.h"

// Whether students were late, and whether those with no work have really handed nothing in. Each
// function takes the students in the order of `enrolment.students`.
namespace sgemm::grader {

void read_lateness(const std::vector<Student>& students, Enrolment& enrolment);

// Adds a doubt for each student whose 0 would not be certain.
void doubt_absences(const std::vector<Student>& students, bool has_unknown_group,
                    Enrolment& enrolment);

}  // namespace sgemm::grader
