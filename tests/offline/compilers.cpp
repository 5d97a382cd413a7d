#include "offline/compilers.h"

#include <algorithm>
#include <stdexcept>

#include "base/format.h"
#include "base/strings.h"
#include "support/command.h"

using namespace sgemm;

namespace {

// The numbers that follow `key` in a compiler's report.
std::vector<int64_t> figures_of(const std::string& report, const std::string& key) {
  std::vector<int64_t> figures;
  for (size_t at = report.find(key); at != std::string::npos; at = report.find(key, at)) {
    at += key.size();
    figures.push_back(parse_integer(trim(report.substr(at, report.find('\n', at) - at))).value());
  }
  return figures;
}

// A report in another form must not pass for one without spills.
int64_t largest_figure(const std::string& report, const std::string& key) {
  const std::vector<int64_t> figures = figures_of(report, key);
  if (figures.empty()) throw std::runtime_error("the compiler does not report " + key);
  return std::ranges::max(figures);
}

Compiled compile_for_amd(const std::string& target, const std::string& file,
                         const std::string& options) {
  std::vector<std::string> arguments =
      split(formatted("clang-19 -x cl -cl-std=CL1.2 -include tests/offline/builtins.h "
                      "-target amdgcn-amd-amdhsa -mcpu={} -nogpulib -O3 -S -o - {}",
                      target, options),
            ' ');
  arguments.push_back(file);
  const Finished clang = Command(arguments, {}, "/usr/bin/env").wait();
  if (clang.code != 0) return {"clang failed: " + clang.err};
  if (contains(clang.out, "s_swappc")) return {"a call is left: see tests/offline/builtins.h"};
  const auto figure = [&](const std::string& key) { return largest_figure(clang.out, key); };
  return {.spills = figure(".private_segment_fixed_size:") > 0 ||
                    figure(".vgpr_spill_count:") > 0 || figure(".sgpr_spill_count:") > 0,
          .registers = figure(".vgpr_count:"),
          .wave_items = figure(".wavefront_size:"),
          .local_bytes = figure(".group_segment_fixed_size:")};
}

Compiled compile_for_intel(const std::string& target, const std::string& file,
                           const std::string& options) {
  const Scratch scratch;
  const Finished ocloc = Command({"ocloc", "compile", "-device", target, "-file", file, "-options",
                                  options, "--format", "zebin", "-out_dir", scratch.path(),
                                  "-output", "binary", "-output_no_suffix"},
                                 {}, "/usr/bin/env")
                             .wait();
  if (ocloc.code != 0) return {"ocloc failed: " + ocloc.out + ocloc.err};
  // After a spill it compiles again with the arrays in memory, and may then give no warning. The
  // binary's own description, which is text, shows both.
  const std::string binary = slurp(scratch.path("binary"));
  if (contains(binary, "has_stack_calls: true")) return {"a call is left"};
  const std::vector<int64_t> local = figures_of(binary, "slm_size:");
  return {.spills = contains(binary, "per_thread_memory_buffers:"),
          .registers = largest_figure(binary, "grf_count:"),
          .wave_items = largest_figure(binary, "simd_size:"),
          .local_bytes = local.empty() ? 0 : std::ranges::max(local)};
}

}  // namespace

Compiled compile_for(const std::string& target, const std::string& source,
                     const Variables& defines) {
  const Scratch scratch;
  const std::string file = scratch.write("kernel.cl", source);
  std::string options = "-w";
  for (const auto& [name, value] : defines) options += formatted(" -D{}={}", name, value);
  return (target.starts_with("gfx") ? compile_for_amd : compile_for_intel)(target, file, options);
}
