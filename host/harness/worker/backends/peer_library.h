#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "base/status.h"

namespace sgemm {

// A peer's shared library, loaded at run time. A missing library or function throws an
// `unsupported` KernelFault.
class PeerLibrary {
 public:
  // Loads the first of `names` that is installed. `advice` says how to get it.
  PeerLibrary(std::initializer_list<const char*> names, const std::string& advice) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) {
      throw KernelFault(Cause::unsupported,
                        std::string(*names.begin()) + " was not found; " + advice);
    }
  }

  // Otherwise it stays loaded until the process ends.
  void close() { dlclose(std::exchange(handle_, nullptr)); }

  // The arguments must have exactly the types of the function's parameters.
  template <class Result = int, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) {
      throw KernelFault(Cause::unsupported,
                        "the installed library lacks " + std::string(name) + "; update it");
    }
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace sgemm
