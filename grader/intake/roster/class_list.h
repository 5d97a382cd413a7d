#pragma once

#include "intake/roster/enrolment.h"

namespace sgemm::grader {

// The teacher's tables as one list, in the order of the ids. A student's row is that of the
// gradebook. Throws InputError.
std::vector<Student> join_tables(const ClassLists& lists);

}  // namespace sgemm::grader
