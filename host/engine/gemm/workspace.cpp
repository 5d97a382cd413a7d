#include "engine/gemm/workspace.h"

#include <numeric>

namespace sgemm {

cl::Buffer Workspace::take(Use use, int64_t bytes, Chain& chain) {
  if (bytes == 0) return {};
  if (!taken_) {
    behind_wait_list_ = chain.has_wait_list() || would_hold_up(chain);
    chain.follow(last_use_);
  }
  taken_ = true;
  if (bytes > sizes_[use]) {
    // The old one goes first, so that both need not fit. Queued kernels keep it while they need it.
    buffers_[use] = cl::Buffer();
    sizes_[use] = 0;
    const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
    std::vector<char> zeros(use >= kFlags ? bytes : 0);
    buffers_[use] = zeros.empty() ? cl::Buffer(context, CL_MEM_READ_WRITE, bytes)
                                  : cl::Buffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros.data());
    sizes_[use] = bytes;
  }
  return buffers_[use];
}

void Workspace::give_back(const Chain& chain) {
  if (taken_ && chain.has_launched()) last_use_ = chain.end();
  taken_ = false;
}

void Workspace::forget_flags() { sizes_[kFlags] = sizes_[kStatus] = 0; }

void Workspace::read(Use use, size_t bytes, void* to) const {
  Chain chain(queue_, {});
  chain.follow(last_use_);
  chain.read(buffers_[use], bytes, to);
}

bool Workspace::is_spoilt() const {
  return last_use_() != nullptr && last_use_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() < 0;
}

int64_t Workspace::bytes() const {
  return std::accumulate(sizes_.begin(), sizes_.end(), int64_t{});
}

Workspace& Workspaces::choose_for(const Chain& chain) {
  const cl::CommandQueue& queue = chain.queue();
  workspaces_.remove_if(
      [&](const Workspace& workspace) { return workspace.serves(queue) && workspace.is_spoilt(); });
  int seen = 0;
  for (auto known = workspaces_.begin(); known != workspaces_.end(); ++known) {
    if (!known->serves(queue) || (known->would_hold_up(chain) && ++seen < kMostForEachQueue))
      continue;
    workspaces_.splice(workspaces_.begin(), workspaces_, known);
    return workspaces_.front();
  }
  if (workspaces_.size() == kMost) workspaces_.pop_back();
  return workspaces_.emplace_front(queue);
}

int64_t Workspaces::bytes() const {
  int64_t bytes = 0;
  for (const Workspace& workspace : workspaces_) bytes += workspace.bytes();
  return bytes;
}

}  // namespace sgemm
