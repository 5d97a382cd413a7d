#pragma once

#include <vector>

#include "intake/roster/roster.h"

namespace sgemm::grader {

// The teacher's tables as one list, in the order of the ids. The first that is not null says who is
// in the class; a student's row is that of the gradebook. Throws InputError.
std::vector<Student> join_tables(const Roster* roster, const Roster* gradebook,
                                 const Roster* groups);

}  // namespace sgemm::grader
