#pragma once

#include <memory>
#include <string>

#include "harness/trial/operands.h"
#include "harness/trial/trial.h"
#include "harness/worker/worker.h"

namespace sgemm {

// Sends a new worker its first request. Returns the device's index there, since a sandbox may hide
// others.
int start_worker(Worker& worker, const Settings& settings, bool for_probing);

// Runs one candidate in a worker, which it starts when needed and replaces after any fault.
// Every method may throw a KernelFault.
class Runner {
 public:
  // For probing, the worker compiles once for all local sizes, and gives the kernel copies with
  // wide margins, since a wrong launch must do as little harm as it can.
  Runner(const Candidate& candidate, const Settings& settings, bool for_probing);

  const std::vector<Signature>& build();

  bool driver_cuts_loops() const { return driver_cuts_loops_; }

  // Whether the kernel gets the shared matrices themselves, rather than copies.
  bool works_in_place(const Shape& shape) const;

  // The operands stay loaded until unload().
  Reply run(const Operands& operands, const Run& run, double seconds_each);
  // The same in two steps, for panels. Only the first may start a worker.
  void load_for_streams(const Operands& operands);
  Reply stream(const Stream& stream, double seconds) { return call(stream, seconds); }

  // With `audit`, also checks that the kernel wrote only to C.
  void unload(bool audit = true);
  void pause() const;

  // The answer to the latest load, and what the latest run printed.
  const Reply& loaded() const { return load_reply_; }
  const std::string& output() const { return output_; }
  // How long the latest run took by this process's clock, which no worker can alter.
  double run_ms() const { return run_ms_; }
  // Of the present worker, since its start.
  double processor_seconds() const { return worker_ ? worker_->processor_seconds() : 0; }

 private:
  int start();
  Reply call(const Request& request, double seconds, const std::vector<int>& descriptors = {});
  // Forgets the worker and all that it holds.
  void discard();
  void load(const Operands& operands, const Storage& by_columns);

  const Candidate& candidate_;
  const Settings& settings_;
  bool for_probing_;
  std::unique_ptr<Worker> worker_;
  std::vector<Signature> signatures_;
  std::optional<uint64_t> operands_;  // the id of those that are loaded
  Storage by_columns_{};
  Reply load_reply_;
  std::string output_;
  double run_ms_ = 0;
  bool driver_cuts_loops_ = false;
};

}  // namespace sgemm
