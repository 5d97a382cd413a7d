#pragma once

#include <deque>

#include "harness/trial/planner.h"
#include "harness/trial/runner.h"

namespace sgemm {

// The devices that share a product, and the memory that each may use.
struct DeviceGroup {
  std::vector<DeviceInfo> devices;
  std::optional<int64_t> memory_bytes;

  int64_t memory_of(const DeviceInfo& device) const;
};

// One candidate on each device of a DeviceGroup, in a worker each. Every method may throw a
// KernelFault.
class MultiDeviceExecutor {
 public:
  // The candidate must outlive it.
  MultiDeviceExecutor(const Candidate& candidate, const Settings& settings,
                      const DeviceGroup& spread);

  // Builds it and finds its launches, for this shape and its parts. A device that cannot run it is
  // left out.
  void begin(const Shape& shape, Progress& progress, Outcome& outcome);

  struct Pass {
    double ms = 0;  // by this process's clock
    Route route;
    std::vector<DeviceShare> shares;
  };
  // One product, with the rows shared by the speeds that are known. The operands must live until
  // unload().
  Pass run(const Operands& operands, bool finite_poison);
  // Of the devices that had a share. The others keep their speeds in proportion.
  void learn_speeds(const Pass& pass);
  // Finds the shares for these operands, in about so many seconds or a few calls.
  void settle(const Operands& operands, double seconds, Outcome& outcome);
  void unload();

 private:
  struct Member {
    Member(const Candidate& candidate, Settings own)
        : settings(std::move(own)),
          planner(candidate, settings),
          runner(candidate, settings, false) {}

    Settings settings;
    Planner planner;
    Runner runner;
    Launch launch;
    bool takes_part = true;
    double speed = 1;
  };

  void leave_out_hindrances(const Operands& operands, Outcome& outcome);
  int64_t unit_for(const Shape& shape) const;
  Stream stream_for(Member& member, const Shape& whole, int64_t first_row, int64_t rows,
                    bool finite_poison) const;

  const Candidate& candidate_;
  DeviceGroup spread_;
  std::deque<Member> members_;
};

}  // namespace sgemm
