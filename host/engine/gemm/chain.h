#pragma once

#include <vector>

#include "engine/device/opencl.h"

namespace sgemm {

using Events = std::vector<cl::Event>;

// The kernels of one call, each queued to run after the one before. A queue that keeps that order
// by itself is spared the events, which cost an H100 2 us each.
class Chain {
 public:
  // The queue is borrowed, since releasing one flushes it. With `wants_event`, a kernel that may be
  // the last gets an event, which spares event() a marker.
  Chain(const cl::CommandQueue& queue, Events after, bool wants_event = false);

  void launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
              bool may_be_last = true);
  // One dimension, counted in work-groups.
  void launch_groups(const cl::Kernel& kernel, int64_t groups, int64_t items, bool may_be_last) {
    launch(kernel, cl::NDRange(groups * items), cl::NDRange(items), may_be_last);
  }
  // Waits for the chain.
  void read(const cl::Buffer& buffer, size_t bytes, void* to) const;
  // Completes when all that is queued so far has.
  cl::Event event() const;

  // What a later chain on this queue must wait for to follow this one: null if the queue keeps
  // order.
  cl::Event end() const { return in_order_ ? cl::Event() : last_; }
  // Whether following the chain that had this end would add to what this one waits for.
  bool would_wait_for(const cl::Event& end) const;
  void follow(const cl::Event& end);

  const cl::CommandQueue& queue() const { return queue_; }
  bool has_wait_list() const { return has_wait_list_; }
  bool has_launched() const { return has_launched_; }

 private:
  const cl::CommandQueue& queue_;
  bool in_order_;
  bool wants_event_;
  bool has_wait_list_;
  bool has_launched_ = false;
  Events after_;
  cl::Event last_;
};

}  // namespace sgemm
