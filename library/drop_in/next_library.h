#pragma once

#include <atomic>

namespace sgemm {

// Whether work may go to the library that we stand in front of: unless SGEMM_HANDOVER=0.
bool may_hand_over();

// The definition of a function that the program would have called, had it not called ours.
class NextSymbol {
 public:
  constexpr explicit NextSymbol(const char* name) : name_(name) {}

  // Null if there is none. It takes no lock of ours, so a forked child may ask.
  template <class Function>
  Function* as() {
    return reinterpret_cast<Function*>(find());
  }

 private:
  void* find();

  const char* name_;
  std::atomic<void*> found_ = nullptr;
  std::atomic<unsigned long long> loads_searched_ = 0;
};

}  // namespace sgemm
