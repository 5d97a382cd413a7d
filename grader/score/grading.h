#pragma once

#include <vector>

#include "score/device_grader.h"
#include "score/grades.h"

namespace sgemm::grader {

// Grades a whole class.
class Grading {
 public:
  // Reads the submissions, which needs no device.
  Grading(const Enrolment& enrolment, const Rubric& rubric);

  // The number of distinct submissions that have code to run.
  int64_t task_count() const { return std::ssize(tasks_); }
  // A digest of all their code and of the checker's version.
  std::string digest() const;

  // The grades before anything is run. Submissions that would be run have the status `ok`.
  Grades look() const;

  // Runs what the store lacks, in batches, on all the devices at once. A shard's grades are of its
  // own submissions. Throws MachineError if the machine can grade nothing.
  Grades run(const Assignment& assignment, RecordStore& store, Progress& progress);

 private:
  std::vector<Task*> find_work(const Assignment& assignment, RecordStore& store,
                               const std::string& oclgrind);

  Grades received_;
  std::vector<Task> tasks_;
  std::vector<std::optional<size_t>> task_of_;  // each submission
};

}  // namespace sgemm::grader
