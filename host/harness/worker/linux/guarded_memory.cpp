#include "harness/worker/linux/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/error.h"
#include "base/files.h"
#include "harness/worker/channel.h"

namespace sgemm {

// What the signal handler knows of one. These are never freed, as another thread may be in it.
struct GuardedMemory::Watch {
  std::atomic<bool> is_taken;
  std::atomic<bool> is_armed;
  std::span<const char> reservation;
  std::array<std::span<float>, 2> zones;
  std::array<std::atomic<bool>, 2> touched;
};

namespace {

std::array<GuardedMemory::Watch, 256> watches;

int64_t whole_pages(int64_t bytes) { return round_up(bytes, sysconf(_SC_PAGESIZE)); }

int64_t with_zones(int64_t bytes) {
  return kZoneBytes[kBefore] + whole_pages(bytes) + kZoneBytes[kAfter];
}

// It names no place, since that would depend on which thread came first.
const std::string& far_access_reply() {
  static const auto* const reply = new std::string(encode(
      Reply{.cause = Cause::overrun,
            .message = "a kernel reached megabytes out of the bounds of a buffer; check the bounds "
                       "tests and the strides"}));
  return *reply;
}

void on_stray_access(int number, siginfo_t* info, void* /*context*/) {
  for (GuardedMemory::Watch& watch : watches) {
    if (!watch.is_armed || !lies_in(info->si_addr, watch.reservation)) continue;
    for (const Side side : kSides) {
      const std::span<float> zone = watch.zones[side];
      if (!lies_in(info->si_addr, zone)) continue;
      watch.touched[side] = true;
      if (mprotect(zone.data(), zone.size_bytes(), PROT_READ | PROT_WRITE) == 0) return;
    }
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();  // another thread is ending the process
    send_frame(kWorkerSocket, FrameKind::message, far_access_reply());
    _exit(1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

// The data ends as near to a page's end as its alignment allows.
GuardedMemory::GuardedMemory(int64_t words, int64_t alignment_bytes)
    : padded_(round_up(words * kFloatBytes, alignment_bytes)), reservation_(with_zones(padded_)) {
  const std::span all(reinterpret_cast<float*>(reservation_.middle),
                      with_zones(padded_) / kFloatBytes);
  if (mprotect(all.data(), all.size_bytes(), PROT_READ | PROT_WRITE) != 0)
    throw MachineError("a worker cannot map a buffer: " + last_system_error());
  zones_ = {all.first(kZoneBytes[kBefore] / kFloatBytes),
            all.last(kZoneBytes[kAfter] / kFloatBytes)};
  data_ = all.last((padded_ + kZoneBytes[kAfter]) / kFloatBytes).first(words);
}

GuardedMemory::~GuardedMemory() {
  if (watch_ == nullptr) return;
  watch_->is_armed = false;
  watch_->is_taken = false;
}

void GuardedMemory::watch(float filler) {
  std::fill(zones_[kBefore].data(), data_.data(), filler);
  std::fill(data_.data() + data_.size(), zones_[kAfter].data() + zones_[kAfter].size(), filler);
  auto* const free = std::find_if(watches.begin(), watches.end(),
                                  [](Watch& watch) { return !watch.is_taken.exchange(true); });
  if (free == watches.end()) return;  // writes are still found
  watch_ = free;
  watch_->reservation = reservation_.all();
  watch_->zones = zones_;
  for (const Side side : kSides) {
    watch_->touched[side] = false;
    mprotect(zones_[side].data(), zones_[side].size_bytes(), PROT_NONE);
  }
  watch_->is_armed = true;
  catch_faults();
}

bool GuardedMemory::was_touched(Side side) const {
  return watch_ != nullptr && watch_->touched[side];
}

std::span<const float> GuardedMemory::exposed(Side side) const {
  const float* const zone = zones_[side].data();
  const size_t open = watch_ == nullptr || was_touched(side) ? zones_[side].size() : 0;
  if (side == kBefore) return {zone + (zones_[side].size() - open), data_.data()};
  return {data_.data() + data_.size(), zone + open};
}

void GuardedMemory::catch_faults() {
  far_access_reply();  // a signal handler may not allocate
  struct sigaction action {};
  action.sa_sigaction = on_stray_access;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace sgemm
