#pragma once

#include <array>
#include <list>

#include "engine/gemm/chain.h"

namespace sgemm {

// The buffers that the calls on one queue need besides their matrices. Each grows to the largest
// need so far, and is then reused.
class Workspace {
 public:
  enum Use { kPartials, kPacked, kScales, kFlags, kStatus, kUses };

  explicit Workspace(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  bool serves(const cl::CommandQueue& queue) const { return queue() == queue_(); }
  // Whether a call that took it might then wait for the wait list of another.
  bool would_hold_up(const Chain& chain) const {
    return behind_wait_list_ && chain.would_wait_for(last_use_);
  }
  // Whether the last call was ended by an error, which those that follow it would inherit.
  bool is_spoilt() const;

  // Also orders the chain behind the call that last had any of the buffers. No bytes, no buffer.
  cl::Buffer take(Use use, int64_t bytes, Chain& chain);
  // Zeroed ints, which the call must leave so. Every call on a CPU needs some, so calls that could
  // run side by side get their own, and never wait for each other.
  cl::Buffer take_counters(int64_t count, const Chain& chain);
  // Ends a call.
  void give_back(const Chain& chain);

  // The flags and the status start as zeros, and a whole call of `split` leaves them fit for the
  // next. After any other, they must start afresh.
  void forget_flags();
  // Calls use the two halves of the status in turn, by their parity.
  int status_parity() const { return status_parity_; }
  void flip_status_parity() { status_parity_ = 1 - status_parity_; }

  // Waits for the last call, and reads the start of a buffer that it took.
  void read(Use use, size_t bytes, void* to) const;
  int64_t bytes() const;

 private:
  struct Counters {
    cl::Buffer buffer;
    int64_t count = 0;
    cl::Event last_use;
  };

  cl::CommandQueue queue_;
  std::list<Counters> counters_;  // the latest last
  bool has_taken_counters_ = false;
  std::array<cl::Buffer, kUses> buffers_;
  std::array<int64_t, kUses> sizes_{};
  cl::Event last_use_;  // the end of that call's chain
  bool behind_wait_list_ = false;
  bool taken_ = false;
  int status_parity_ = 0;
};

// The workspaces of the queues that were used last. Queues that shared one would have to wait for
// each other.
class Workspaces {
 public:
  static constexpr size_t kMost = 16;
  // A queue that keeps no order gets more than one, so that a call need not wait for the events
  // that an earlier one was given.
  static constexpr int kMostForEachQueue = 4;

  Workspace& choose_for(const Chain& chain);
  const Workspace& latest() const { return workspaces_.front(); }
  int64_t bytes() const;

 private:
  std::list<Workspace> workspaces_;  // the latest first
};

}  // namespace sgemm
