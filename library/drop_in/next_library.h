#pragma once

#include <atomic>

namespace sgemm {

// Whether work may go to the library that we stand in front of: unless SGEMM_HANDOVER=0.
bool may_hand_over();

// In the library that holds `address`, or in those that it needs. Null if there is none but ours.
void* symbol_beside(const void* address, const char* name);

// The definition of a function that the program would have called, had it not called ours.
class NextSymbol {
 public:
  constexpr explicit NextSymbol(const char* name) : name_(name) {}

  // Null if there is none. It takes no lock of ours, so a forked child may ask. Plug-ins may each
  // have a library of their own, so `caller` is an address in the code that has called us.
  void* find(const void* caller = nullptr);
  template <class Function>
  Function* as() {
    return reinterpret_cast<Function*>(find());
  }

 private:
  void* find_for_all();

  const char* name_;
  std::atomic<void*> found_ = nullptr;
  std::atomic<bool> is_global_ = false;
  std::atomic<unsigned long long> loads_searched_ = 0;
};

}  // namespace sgemm
