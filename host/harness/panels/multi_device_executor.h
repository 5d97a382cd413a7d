#pragma once

#include <deque>

#include "harness/trial/kernel_executor.h"

namespace sgemm {

// The devices that share a product, and the memory that each may use.
struct DeviceGroup {
  std::vector<DeviceInfo> devices;
  std::optional<int64_t> memory_bytes;

  int64_t memory_of(const DeviceInfo& device) const;
};

// Runs one candidate on each device of a group, and shares the rows of each product among them.
// Its times take in the transfers.
class MultiDeviceExecutor : public Executor {
 public:
  MultiDeviceExecutor(const Candidate& candidate, const Settings& settings,
                      const DeviceGroup& group);

  // Builds it and finds its launches, for the workload and its parts. A device that cannot run it
  // is left out. A fault becomes the outcome.
  TrialState prepare(const Workload& workload, Progress& progress);

  // Finds the shares for these operands, in about so many seconds or a few calls. They then stay as
  // they are.
  void settle(const Operands& operands, double seconds);

  Computed execute(const Trial& trial, const Operands& operands, const Calls& calls) override;
  void release(bool more_follow) override;
  Outcome annotated(const Trial& trial, Outcome outcome) override;

 private:
  struct Member : KernelExecutor {
    using KernelExecutor::KernelExecutor;
    Launch launch;
    bool takes_part = true;
    double speed = 1;
  };
  // One product.
  struct Pass {
    double ms = 0;  // by this process's clock
    Route route;
    std::vector<DeviceShare> shares;
  };

  std::string plan_members(const Shape& shape, Progress& progress);
  Pass run(const Operands& operands, bool finite_poison);
  void learn_speeds(const Pass& pass);
  void leave_out_hindrances(const Operands& operands);
  int64_t unit_for(const Shape& shape) const;
  Stream stream_for(Member& member, const Shape& whole, int64_t first_row, int64_t rows,
                    bool finite_poison) const;

  DeviceGroup group_;
  std::deque<Member> members_;
  bool is_settled_ = false;
  bool has_buffers_ = false;        // which the first call with the settled shares makes
  std::vector<Pass> passes_;        // since it was settled
  std::vector<std::string> notes_;  // that no outcome has yet
};

}  // namespace sgemm
