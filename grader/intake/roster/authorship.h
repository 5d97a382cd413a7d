#pragma once

#include <map>

#include "intake/roster/enrolment.h"
#include "intake/roster/matcher.h"

namespace sgemm::grader {

// Entries of a download, each with the students that the teacher says it is from.
using Claims = std::map<std::string, std::set<size_t>>;

// Gives each submission to its authors among `enrolment.students`, which are in the order of
// `students`, or makes it a stray. Returns whether one seems to be of a group that no table has.
bool hand_to_authors(std::vector<Submission> submissions, const std::vector<Student>& students,
                     const Matcher& matcher, const Claims& claims, Enrolment& enrolment);

// Why a person should confirm a name that is not UTF-8.
std::string doubt_on_guess(const std::string& encoding);

}  // namespace sgemm::grader
