#include "engine/gemm/chain.h"

#include <algorithm>

namespace sgemm {

Chain::Chain(const cl::CommandQueue& queue, Events after, bool wants_event)
    : queue_(queue),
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

cl::Event Chain::event() const {
  if (last_() != nullptr) return last_;
  cl::Event done;
  queue_.enqueueMarkerWithWaitList(&after_, &done);
  return done;
}

bool Chain::would_wait_for(const cl::Event& end) const {
  const auto is_end = [&](const cl::Event& event) { return event() == end(); };
  return end() != nullptr && std::ranges::none_of(after_, is_end) &&
         end.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE;
}

void Chain::follow(const cl::Event& end) {
  if (would_wait_for(end)) after_.push_back(end);
}

}  // namespace sgemm
