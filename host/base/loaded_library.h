#pragma once

// All inline, as the CLBlast drop-in links nothing else of this folder.

#include <dlfcn.h>

#include <string>

namespace sgemm {

// The path of the library or program that holds `address`.
inline std::string library_of(const void* address) {
  Dl_info holder{};
  return dladdr(address, &holder) != 0 ? holder.dli_fname : "";
}

// What the library that holds `address`, or one that it needs, defines under this name.
inline void* symbol_near(const void* address, const char* name) {
  Dl_info holder{};
  if (address == nullptr || dladdr(address, &holder) == 0) return nullptr;
  void* handle = dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* symbol = dlsym(handle, name);
  dlclose(handle);
  return symbol;
}

// Whether `address` lies in one of our drop-ins, which define the symbol sgemm_drop_in.
inline bool is_in_drop_in(const void* address) {
  const void* const mark = symbol_near(address, "sgemm_drop_in");
  return mark != nullptr && library_of(mark) == library_of(address);
}

}  // namespace sgemm
