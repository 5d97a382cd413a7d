#include "base/signal_keeper.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <mutex>

namespace sgemm {
namespace {

// A second keeper would take the driver's handlers for the program's. Never destroyed, as a program
// may multiply while it exits.
std::recursive_mutex& keepers_turn() {
  static auto* const only = new std::recursive_mutex;
  return *only;
}

// Another of the program's threads may have set a handler meanwhile.
bool is_of_a_library(void (*handler)(int)) {
  Dl_info found{};
  link_map* object = nullptr;
  return dladdr1(reinterpret_cast<void*>(handler), &found, reinterpret_cast<void**>(&object),
                 RTLD_DL_LINKMAP) != 0 &&
         object->l_prev != nullptr;
}

}  // namespace

SignalKeeper::SignalKeeper() {
  keepers_turn().lock();
  std::feholdexcept(&floating_point_);
  sigset_t waiting;
  sigfillset(&waiting);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&waiting, fault);
  pthread_sigmask(SIG_BLOCK, &waiting, &mask_);
  sigaltstack(nullptr, &stack_);
  for (int number = 1; number < NSIG; number++) sigaction(number, nullptr, &actions_[number]);
}

SignalKeeper::~SignalKeeper() {
  for (int number = 1; number < NSIG; number++) {
    struct sigaction now {};
    if (sigaction(number, nullptr, &now) == 0 && now.sa_handler != actions_[number].sa_handler &&
        is_of_a_library(now.sa_handler))
      sigaction(number, &actions_[number], nullptr);
  }
  sigaltstack(&stack_, nullptr);
  pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  std::fesetenv(&floating_point_);
  keepers_turn().unlock();
}

}  // namespace sgemm
