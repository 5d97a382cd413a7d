#include "blas/choice.h"

#include <array>
#include <atomic>
#include <ctime>
#include <mutex>

#include "base/clock.h"
#include "base/error.h"
#include "base/loaded_library.h"
#include "blas/device.h"
#include "blas/rates_file.h"
#include "drop_in/settings.h"
#include "drop_in/tally.h"

namespace sgemm {
namespace {

// No device answers in the time that the slowest BLAS takes for this.
constexpr double kLeastMultiplyAdds = 32.0 * 32 * 32;
// A program that multiplies less than this in all is not held up by measuring.
constexpr double kMultiplyAddsBeforeRates = 512.0 * 512 * 512;

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return double(used.tv_sec) + 1e-9 * double(used.tv_nsec);
}

BlasRates measure_and_store(const NextBlas& next, const RatesFile& file) {
  const OpenDevice& device = open_device();
  BlasRates rates{device.name, device.cpu_cores, device.opening_seconds,
                  measure_costs(multiply_on_device)};
  const HostClock clock;
  const double used = thread_seconds();
  rates.theirs = measure_costs([&](const BlasCall& call) { next.multiply(call); });
  // A BLAS keeps its caller's thread working, so what time that did not get went to other work.
  rates.was_busy = thread_seconds() - used < 0.75 * clock.seconds();
  try {
    file.write(rates);
    if (is_verbose()) say("measured the rates, and stored them in %s", file.path().c_str());
  } catch (const MachineError& error) {
    if (is_verbose()) say("measured the rates, and will have to again: %s", error.what());
  }
  return rates;
}

// What this process knows of one routine of one BLAS.
class Choice {
 public:
  bool device_is_faster(const BlasCall& call, const NextBlas& next) {
    std::unique_lock lock(mutex_);
    if (is_measuring_) return false;
    if (!rates_) {
      if ((multiply_adds_ += call.multiply_adds()) < kMultiplyAddsBeforeRates) return false;
      multiply_adds_ = 0;
      rates_ = RatesFile(library_of(next.routine)).read();
      if (!rates_) measure(next, lock);
    }
    const double saved = rates_->saved_seconds(call, calls_on_device());
    if (saved == 0 || is_open_) return saved > 0;
    // Opening the device once it would have paid for that costs at most twice the best choice.
    if ((forgone_seconds_ += saved) < rates_->opening_seconds) return false;
    if (open_device().name != rates_->device) measure(next, lock);
    is_open_ = true;
    return rates_->saved_seconds(call, calls_on_device()) > 0;
  }

 private:
  // Without the lock, since the BLAS's own threads may call us.
  void measure(const NextBlas& next, std::unique_lock<std::mutex>& lock) {
    is_measuring_ = true;
    lock.unlock();
    // After a failure it stays set, and the next BLAS gets every call.
    const BlasRates rates = measure_and_store(next, RatesFile(library_of(next.routine)));
    lock.lock();
    rates_ = rates;
    is_measuring_ = false;
    is_open_ = true;
  }

  std::mutex mutex_;
  std::optional<BlasRates> rates_;
  bool is_measuring_ = false;
  bool is_open_ = false;
  double multiply_adds_ = 0;
  double forgone_seconds_ = 0;
};

// Null if there are more routines than any program has.
Choice* choice_for(const void* routine) {
  constexpr size_t kMostRoutines = 32;
  static std::array<std::atomic<const void*>, kMostRoutines> routines;
  // Never destroyed, as a program may multiply while it exits.
  static auto* const choices = new std::array<Choice, kMostRoutines>;
  for (size_t i = 0; i < kMostRoutines; i++) {
    const void* known = routines[i];
    if (known == nullptr && routines[i].compare_exchange_strong(known, routine)) known = routine;
    if (known == routine) return &(*choices)[i];
  }
  return nullptr;
}

}  // namespace

bool device_is_faster(const BlasCall& call, const NextBlas& next) {
  if (call.multiply_adds() < kLeastMultiplyAdds) return false;
  Choice* const choice = choice_for(next.routine);
  return choice != nullptr && choice->device_is_faster(call, next);
}

}  // namespace sgemm
