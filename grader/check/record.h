#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/trial/outcome.h"

// All that was measured of a submission. It holds no points, so new points need no new run.

namespace sgemm::grader {

struct SpeedRecord {
  // A value for each turn, and none if it has not been timed.
  std::vector<double> times_ms;
  std::vector<double> clblast_ms;
  std::vector<double> reference_ms;
  std::vector<std::string> tried;  // each launch, with its time
  std::vector<std::string> flags;  // why the time cannot be believed
  double drift = 0;                // of CLBlast's time from its usual one, as a share
  bool measured_again = false;
};

// What is timed of host code. docs/host-code.md explains each.
constexpr std::string_view kByCalls = "calls";
constexpr std::string_view kByLaunches = "launches";
constexpr std::string_view kByWholeRuns = "runs";

// It is of the kernel that decides the score, or of the main one of those that the rubric requires.
struct Record {
  // If it is not `ok`, no shape was run.
  Status stopped = Status::ok;
  // Why it was stopped, or else the hazard that shows even on a multiple of its tile.
  std::string message;
  Hazards hazards;
  std::vector<Outcome> shapes;  // as Rubric::all_shapes lists them
  int64_t multiple = 1;         // it is right only on multiples of this
  LaunchUsed launch;

  std::vector<LaunchUsed> candidates;  // for the timing; none if there is to be none
  SpeedRecord speed;

  std::vector<std::string> findings;  // Oclgrind's, with their source lines
  std::vector<std::string> causes;
  std::vector<std::string> notes;
  std::vector<std::string> unchecked;
  std::vector<std::string> review;
  std::string smallest_failure;
  std::string output;
  FlawMap picture;
  std::string host_timing;  // for host code, in place of the candidates
  std::string oclgrind;     // a digest of the one that checked it, if any did

  std::string entry;                 // empty if there is no telling which kernel is meant
  std::string doubt;                 // why a failure may not be the student's
  std::string replaced;              // where it failed, if another kernel then ran in its place
  std::set<std::string> handed_out;  // the file's kernels that are the handout's
  std::vector<Record> others;        // of the file's other kernels

  bool is_handed_out() const { return handed_out.contains(entry); }
  // Itself, one of the others, or null.
  const Record* of_kernel(const std::string& name) const {
    const auto other = std::ranges::find(others, name, &Record::entry);
    return name == entry ? this : other == others.end() ? nullptr : &*other;
  }
  bool timed() const { return !speed.times_ms.empty(); }
  Outcome& on(const Shape& shape) {
    return shapes.at(std::ranges::find(shapes, shape, &Outcome::shape) - shapes.begin());
  }
  const Outcome& on(const Shape& shape) const { return const_cast<Record*>(this)->on(shape); }
};

// The kernels that students are compared with, on the rubric's shape for speed.
struct Baseline {
  std::string name;
  double median_ms = 0;
};

}  // namespace sgemm::grader
