#pragma once

#include <vector>

#include "intake/download/archive.h"
#include "intake/download/submission.h"

namespace sgemm::grader {

// Fetches the submissions' source code from the class's archive, if there is one, and puts the
// files of their own archives in the place of those. What is past a limit, escapes or is a link
// becomes a refusal of that submission alone. Throws ArchiveFault if the class's archive cannot be
// gone through.
void unpack(std::vector<Submission>& submissions, const Archive* download,
            const std::string& names_encoding);

}  // namespace sgemm::grader
