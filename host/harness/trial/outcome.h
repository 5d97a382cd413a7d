#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/route.h"
#include "base/status.h"
#include "harness/timing/series.h"
#include "harness/verify/flaws.h"
#include "harness/verify/mistake.h"

namespace sgemm {

// What a kernel must not do, even if its values come out right.
struct Hazards {
  bool race = false;     // or barrier divergence
  bool overrun = false;  // or a changed input, or an uninitialised read

  bool any() const { return race || overrun; }
  Hazards operator|(const Hazards& other) const {
    return {race || other.race, overrun || other.overrun};
  }
};

// A launch as it is shown and stored. It is empty for a library.
struct LaunchUsed {
  std::string manifest;  // as TOML
  std::string options;   // the same for `sgemm run`
  std::vector<int64_t> local;
  std::vector<int64_t> global;
  std::string entry;
};

struct Transfers {
  double upload_ms = 0;
  double download_ms = 0;
};

// What one of several devices did of a product.
struct DeviceShare {
  int device = 0;
  int64_t rows = 0;
  int64_t panels = 0;
  double ms = 0;  // with its transfers
};

// One kernel's part in a product of several launches.
struct StepShare {
  std::string entry;
  double share = 0;  // of the time of all the steps
};

// The first elements of C, for --print.
struct FirstValues {
  std::vector<float> expected;
  std::vector<float> actual;
};

// What came of a trial. No step takes back what another found: each makes a new Outcome.
struct Outcome {
  std::string kernel;
  Shape shape;
  std::optional<Shape> padded_to;  // if it was run on a larger shape
  Cause cause = Cause::none;
  std::string message;
  Diagnosis diagnosis;
  bool values_right = false;  // though it may be unsafe
  Hazards hazards;
  std::optional<double> error;
  std::vector<Sample> samples;
  std::optional<Timing> timing;           // only for one that was measured, and is ok
  std::optional<double> empty_launch_ms;  // for our library: the least that any call takes

  LaunchUsed launch;
  std::string settings;            // how it was run
  std::string tuning;              // where its parameters came from, if from a stored tuning
  std::vector<std::string> notes;  // what a reader should know of its figures
  std::string output;              // the start of what the kernel printed
  Route route;                     // of `split` or `auto`
  std::optional<Transfers> transfers;
  std::vector<DeviceShare> shares;  // if it went through in panels
  std::vector<StepShare> steps;     // if it took several launches
  FirstValues first;

  // These are clues to a wrong result, and are not stored.
  Symptom symptom = Symptom::none;
  FlawMap map;

  Status status() const { return status_of(cause); }
  bool ok() const { return cause == Cause::none; }
  // It ran to a wrong result, a stray access or a crash.
  bool misbehaved() const {
    return status() == Status::wrong || status() == Status::unsafe || status() == Status::crash;
  }
  Shape run_as() const { return padded_to.value_or(shape); }

  std::optional<double> median_ms() const {
    return timing ? std::optional(timing->median_ms) : std::nullopt;
  }
  std::optional<double> gflops() const {
    return timing ? std::optional(shape.flops() / timing->median_ms / 1e6) : std::nullopt;
  }
  std::optional<double> gflops_of(const DeviceShare& share) const {
    return share.rows > 0 ? std::optional(Shape{share.rows, shape.n, shape.k, shape.batch}.flops() /
                                          share.ms / 1e6)
                          : std::nullopt;
  }
};

// The same with this fault, and so with no time.
Outcome failed(Outcome outcome, Cause cause, std::string message);

// The same, or else with the KernelFault that `step` throws. An OverLimit goes on to the caller.
Outcome after_step(Outcome outcome, const std::function<void()>& step);

// Of two checks of one kernel. It has the details of the second. The first fault stands, unless it
// was only a wrong result and a stray access or a crash follows.
Outcome combined(const Outcome& first, Outcome second);

// The same, with a message that starts with its mistake, if that is known.
Outcome led_by_mistake(Outcome outcome);

// An ok outcome with times that were measured elsewhere.
Outcome timed_at(const std::vector<double>& times_ms);

}  // namespace sgemm
