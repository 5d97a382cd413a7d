#pragma once

#include "marking/grades.h"
#include "report/json_document.h"

// What grades.json and a dry run's document share.
namespace sgemm::grader {

ReportJson intake_json(const Grade& grade);
ReportJson strays_json(const Grades& grades);

}  // namespace sgemm::grader
