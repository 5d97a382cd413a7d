#include "harness/worker/linux/guarded_matrix.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "base/error.h"
#include "base/files.h"
#include "harness/verify/poison.h"
#include "harness/worker/channel.h"

namespace sgemm {
namespace {

// Each matrix may have a transposed copy.
std::array<std::atomic<const GuardedMatrix*>, 6> live_matrices;

void replace_live(const GuardedMatrix* old_one, const GuardedMatrix* new_one) {
  auto* slot = std::find(live_matrices.begin(), live_matrices.end(), old_one);
  if (slot != live_matrices.end()) *slot = new_one;
}

GuardHit::Access access_of([[maybe_unused]] const void* context) {
#ifdef __x86_64__
  constexpr greg_t kWriteBit = 2;  // of the page fault's error code
  const greg_t code = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR];
  return (code & kWriteBit) != 0 ? GuardHit::Access::write : GuardHit::Access::read;
#else
  return GuardHit::Access::unknown;
#endif
}

void on_fault(int number, siginfo_t* info, void* context) {
  static std::atomic_flag reported;
  while (reported.test_and_set()) pause();  // another thread is ending the process
  if (auto hit = GuardedMatrix::locate(info->si_addr)) {
    hit->access = access_of(context);
    send_frame(kWorkerSocket, FrameKind::guard_hit,
               {reinterpret_cast<const char*>(&*hit), sizeof *hit});
    _exit(1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

GuardedMatrix::GuardedMatrix(Matrix matrix, const PageLayout& layout, int descriptor)
    : matrix_(matrix), layout_(layout), reservation_(layout.bytes) {
  const bool own = descriptor < 0;
  void* pages = mmap(
      reservation_.middle, layout.bytes, own || matrix == kC ? PROT_READ | PROT_WRITE : PROT_READ,
      MAP_FIXED | (own ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED | MAP_POPULATE), descriptor, 0);
  if (pages == MAP_FAILED)
    throw MachineError("a worker cannot map a matrix: " + last_system_error());
  pages_ = {static_cast<float*>(pages), size_t(layout.bytes / kFloatBytes)};
  replace_live(nullptr, this);
}

GuardedMatrix::~GuardedMatrix() { replace_live(this, nullptr); }

void GuardedMatrix::make_read_only() { mprotect(pages_.data(), pages_.size_bytes(), PROT_READ); }

void GuardedMatrix::fill_slack() { std::ranges::fill(layout_.slack(pages_), kRedZoneFiller); }

void GuardedMatrix::audit_slack() const {
  for (const float& value : layout_.slack(pages_)) {
    if (!same_bits(value, kRedZoneFiller)) {
      throw fault_of(
          {matrix_, GuardHit::Access::write, &value - values().data(), layout_.elements});
    }
  }
}

void GuardedMatrix::report_faults() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

std::optional<GuardHit> GuardedMatrix::locate(const void* address) {
  const auto at = reinterpret_cast<intptr_t>(address);
  for (const GuardedMatrix* live : live_matrices) {
    if (live == nullptr || !lies_in(address, live->reservation_.all())) continue;
    const int64_t index = (at - reinterpret_cast<intptr_t>(live->values().data())) >> 2;
    return GuardHit{live->matrix_, GuardHit::Access::unknown, index, live->layout_.elements};
  }
  return std::nullopt;
}

}  // namespace sgemm
