#pragma once

#include "base/json.h"
#include "score/grades.h"

// What grades.json and a dry run's document share.
namespace sgemm::grader {

Json intake_json(const Grade& grade);
Json strays_json(const Grades& grades);

}  // namespace sgemm::grader
