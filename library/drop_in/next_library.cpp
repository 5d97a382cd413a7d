#include "drop_in/next_library.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/loaded_library.h"
#include "drop_in/settings.h"

// Marks a drop-in. A process may hold several, and they would hand a call round for ever.
extern "C" const char sgemm_drop_in = 1;

namespace sgemm {
namespace {

// How many libraries the process has ever loaded.
unsigned long long count_loads() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* result) {
        *static_cast<unsigned long long*>(result) = library->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

// Python and other hosts of plug-ins load libraries where RTLD_NEXT does not look.
void* search_loaded_libraries(const char* name) {
  using Names = std::vector<std::string>;
  Names libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* names) {
        if (*library->dlpi_name != '\0')
          static_cast<Names*>(names)->emplace_back(library->dlpi_name);
        return 0;
      },
      &libraries);
  for (const std::string& library : libraries) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* symbol = dlsym(handle, name);
    if (symbol != nullptr && !is_in_drop_in(symbol)) return symbol;  // the handle keeps it loaded
    dlclose(handle);
  }
  return nullptr;
}

}  // namespace

bool may_hand_over() {
  static const bool allowed = read_switch("SGEMM_HANDOVER", true);
  return allowed;
}

void* symbol_beside(const void* address, const char* name) {
  void* symbol = symbol_near(address, name);
  return is_in_drop_in(symbol) ? nullptr : symbol;
}

void* NextSymbol::find(const void* caller) {
  void* usual = find_for_all();
  if (usual == nullptr || caller == nullptr || is_global_) return usual;
  struct Answer {
    const NextSymbol* asked = nullptr;
    const void* caller = nullptr;
    unsigned long long loads = 0;
    void* symbol = nullptr;
  };
  thread_local std::array<Answer, 16> answers;
  Answer& known = answers[reinterpret_cast<uintptr_t>(caller) % answers.size()];
  const unsigned long long loads = count_loads();
  if (known.asked != this || known.caller != caller || known.loads != loads)
    known = {this, caller, loads, symbol_beside(caller, name_)};
  return known.symbol != nullptr ? known.symbol : usual;
}

void* NextSymbol::find_for_all() {
  if (void* known = found_) return known;
  const unsigned long long loads = count_loads();
  if (loads == loads_searched_) return found_;
  void* symbol = dlsym(RTLD_NEXT, name_);
  is_global_ = symbol != nullptr;
  if (symbol == nullptr) symbol = search_loaded_libraries(name_);
  if (symbol != nullptr) found_ = symbol;
  loads_searched_ = loads;
  return symbol;
}

}  // namespace sgemm
