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

  template <class Function>
  Function* function_if_any(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  template <class Function>
  Function* function(const char* name) const {
    if (auto* const found = function_if_any<Function>(name)) return found;
    throw KernelFault(Cause::unsupported,
                      "the installed library lacks " + std::string(name) + "; update it");
  }

  // The arguments must have exactly the types of the function's parameters.
  template <class Result = int, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return function<Result(Arguments...)>(name)(arguments...);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace sgemm
