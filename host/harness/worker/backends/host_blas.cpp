#include "harness/worker/backends/host_blas.h"

#include <array>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// On a CPU newer than itself, OpenBLAS falls back to narrower kernels than the CPU can run, and
// would be an unfair peer. This names the right ones, or is empty.
std::string better_core([[maybe_unused]] const std::string& chosen) {
#ifdef __x86_64__
  const bool chose_sse =
      contains("Prescott Katmai Core2 Nehalem Sandybridge Barcelona Opteron", chosen);
  const bool chose_avx2 = chosen == "Haswell" || chosen == "Zen";
  if ((chose_sse || chose_avx2) && __builtin_cpu_supports("avx512vl") != 0) return "SkylakeX";
  if (chose_sse && __builtin_cpu_supports("avx2") != 0) return "Haswell";
#endif
  return "";
}

HostBlas open_openblas(int threads) {
  constexpr const char* kCoreVariable = "OPENBLAS_CORETYPE";
  const auto load = [] {
    return PeerLibrary({"libopenblas.so.0", "libopenblas.so"},
                       "install it with: sudo apt install libopenblas0");
  };
  const bool is_forced = !environment_variable(kCoreVariable).empty();
  PeerLibrary library = load();
  const std::string better = better_core(library.call<const char*>("openblas_get_corename"));
  if (!is_forced && !better.empty()) {
    library.close();
    setenv(kCoreVariable, better.c_str(), 1);
    library = load();
  }
  library.call<void>("openblas_set_num_threads", threads);
  return {library, formatted("version {}, {} kernels{}, {} threads",
                             split(library.call<const char*>("openblas_get_config"), ' ').at(1),
                             library.call<const char*>("openblas_get_corename"),
                             is_forced ? formatted(" (forced by {})", kCoreVariable) : "",
                             library.call("openblas_get_num_threads"))};
}

// It may use fewer threads than it is given: one for each physical core, and few on a small
// product.
HostBlas open_mkl(int threads) {
  const PeerLibrary library(
      {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so.1"},
      "install conda-forge's mkl or Intel's oneMKL, and put its lib folder in LD_LIBRARY_PATH");
  library.call<void>("MKL_Set_Num_Threads", threads);
  std::array<char, 256> text{};
  library.call<void>("MKL_Get_Version_String", text.data(), int(text.size() - 1));
  const std::vector<std::string> words = split(text.data(), ' ');
  const auto version = std::ranges::find(words, "Version");
  return {library,
          formatted("version {}, {} threads", words.end() - version >= 2 ? version[1] : text.data(),
                    library.call("MKL_Get_Max_Threads"))};
}

std::string blis_kernels(const PeerLibrary& blis) {
  return blis.call<const char*>("bli_arch_string", blis.call("bli_arch_query_id"));
}

// BLIS tells from a Xeon's model number whether AVX-512 pays, and a virtual machine hides that.
bool should_take_skx([[maybe_unused]] const PeerLibrary& blis) {
#ifdef __x86_64__
  auto* const built_for = blis.function_if_any<void*(int)>("bli_gks_lookup_id");
  return __builtin_cpu_supports("avx512vl") != 0 && blis_kernels(blis) == "haswell" &&
         blis.call<const char*>("bli_arch_string", 0) == std::string("skx") &&
         built_for != nullptr && built_for(0) != nullptr;
#else
  return false;
#endif
}

HostBlas open_blis(int threads) {
  constexpr const char* kKernelsVariable = "BLIS_ARCH_TYPE";
  const auto load = [] {
    const PeerLibrary blis({"libblis.so.4", "libblis.so", "libblis-mt.so"},
                           "install it with: sudo apt install libblis4");
    blis.call<void>("bli_init");
    return blis;
  };
  PeerLibrary library = load();
  if (environment_variable(kKernelsVariable).empty() && should_take_skx(library)) {
    library.close();
    setenv(kKernelsVariable, "0", 1);
    library = load();
  }
  library.call<void>("bli_thread_set_num_threads", int64_t{threads});
  return {library,
          formatted("version {}, {} kernels, {} threads",
                    library.call<const char*>("bli_info_get_version_str"), blis_kernels(library),
                    library.call("bli_info_get_enable_threading") != 0 ? threads : 1)};
}

}  // namespace

HostBlas open_host_blas(Engine engine, int threads) {
  return engine == Engine::mkl    ? open_mkl(threads)
         : engine == Engine::blis ? open_blis(threads)
                                  : open_openblas(threads);
}

}  // namespace sgemm
