#include "engine/gemm/workspace.h"

#include <numeric>
#include <utility>

namespace sgemm {
namespace {

bool has_failed(const cl::Event& event) {
  return event() != nullptr && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() < 0;
}

}  // namespace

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
    std::vector<char> zeros(use == kStatus || use == kFlags ? bytes : 0);
    buffers_[use] = zeros.empty() ? cl::Buffer(context, CL_MEM_READ_WRITE, bytes)
                                  : cl::Buffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros.data());
    sizes_[use] = bytes;
  }
  return buffers_[use];
}

cl::Buffer Workspace::take_counters(int64_t count, const Chain& chain) {
  const auto is_free = [&](const Counters& counters) {
    return !chain.would_wait_for(counters.last_use);
  };
  if (!counters_.empty() && has_failed(counters_.front().last_use)) counters_.pop_front();
  if (!counters_.empty() && !is_free(counters_.back()) && is_free(counters_.front()))
    counters_.splice(counters_.end(), counters_, counters_.begin());
  if (counters_.empty() || !is_free(counters_.back())) counters_.emplace_back();
  Counters& counters = counters_.back();
  if (count > counters.count) {
    std::vector<cl_int> zeros(count);
    counters.buffer = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_COPY_HOST_PTR,
                                 zeros.size() * sizeof(cl_int), zeros.data());
    counters.count = count;
  }
  has_taken_counters_ = true;
  return counters.buffer;
}

void Workspace::give_back(const Chain& chain) {
  if (std::exchange(has_taken_counters_, false) && chain.has_launched())
    counters_.back().last_use = chain.end();
  if (taken_ && chain.has_launched()) last_use_ = chain.end();
  taken_ = false;
}

void Workspace::forget_flags() { sizes_[kFlags] = sizes_[kStatus] = 0; }

void Workspace::read(Use use, size_t bytes, void* to) const {
  Chain chain(queue_, {});
  chain.follow(last_use_);
  chain.read(buffers_[use], bytes, to);
}

bool Workspace::is_spoilt() const { return has_failed(last_use_); }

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
