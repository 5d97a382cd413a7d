#include "gemm/chain.h"

#include <algorithm>

namespace sgemm {

Chain::Chain(cl::CommandQueue queue, Events after, bool wants_event)
    : queue_(std::move(queue)),
      in_order_((queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ==
                0),
      wants_event_(wants_event),
      has_wait_list_(!after.empty()),
      after_(std::move(after)) {}

void Chain::launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                   bool may_be_last) {
  cl::Event done;
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, &after_,
                              !in_order_ || (wants_event_ && may_be_last) ? &done : nullptr);
  has_launched_ = true;
  after_ = in_order_ ? Events{} : Events{done};
  last_ = std::move(done);
}

void Chain::read(const cl::Buffer& buffer, size_t bytes, void* to) const {
  queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, to, &after_);
}

void Chain::follow(const Chain& earlier) {
  if (would_wait_for(earlier)) after_.push_back(earlier.last_);
}

cl::Event Chain::event() const {
  if (last_() != nullptr) return last_;
  cl::Event done;
  queue_.enqueueMarkerWithWaitList(&after_, &done);
  return done;
}

bool Chain::would_wait_for(const Chain& earlier) const {
  const auto is_last = [&](const cl::Event& event) { return event() == earlier.last_(); };
  return earlier.status() != CL_COMPLETE && std::none_of(after_.begin(), after_.end(), is_last);
}

// As far as it matters to a later chain.
cl_int Chain::status() const {
  if (in_order_ || !has_launched_) return CL_COMPLETE;
  return last_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
}

}  // namespace sgemm
