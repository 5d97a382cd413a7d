#include "engine/gemm/programs.h"

#include <set>

#include "base/embedded.h"
#include "base/format.h"
#include "base/signal_keeper.h"
#include "base/strings.h"
#include "engine/device/nvidia.h"

namespace sgemm {
namespace {

void append_source(const std::string& path, std::set<std::string>& seen, std::string& source) {
  if (!seen.insert(path).second) return;
  for (const std::string& line : split(embedded_file(path), '\n')) {
    if (line.starts_with("#include \"")) {
      append_source("kernels/" + split(line, '"').at(1), seen, source);
    } else {
      source.append(line).append("\n");
    }
  }
}

}  // namespace

Programs::Programs(cl::Context context, cl::Device device,
                   const std::optional<std::filesystem::path>& cache_folder)
    : context_(std::move(context)), device_(std::move(device)) {
  if (cache_folder) cache_.emplace(*cache_folder, device_);
}

cl::Kernel& Programs::kernel(const std::string& stem, const std::string& entry,
                             const Variables& defines) {
  auto& variants = programs_[stem];
  auto found = variants.find(defines);
  if (found == variants.end()) found = variants.emplace(defines, build(stem, defines)).first;
  cl::Kernel& kernel = kernels_[{found->second(), entry}];
  if (kernel() == nullptr) kernel = cl::Kernel(found->second, entry.c_str());
  return kernel;
}

bool Programs::passes(const std::vector<KernelBuild>& builds, const std::function<bool()>& test) {
  std::string name;
  for (const auto& [stem, defines] : builds)
    name += formatted("{} {}\n", stem, format_variables(defines));
  if (const auto known = verdicts_.find(name); known != verdicts_.end()) return known->second;
  std::string sources;
  for (const KernelBuild& build : builds) sources += source_of(build.stem);
  std::optional<bool> verdict = cache_ ? cache_->load_verdict(sources, name) : std::nullopt;
  if (!verdict) {
    const SignalKeeper keeper;
    verdict = test();
    if (cache_) cache_->save_verdict(*verdict, sources, name);
  }
  return verdicts_[name] = *verdict;
}

const std::string& Programs::source_of(const std::string& stem) {
  std::string& source = sources_[stem];
  if (source.empty()) source = built_in_source(stem);
  return source;
}

size_t Programs::count() const {
  size_t count = 0;
  for (const auto& [stem, variants] : programs_) count += variants.size();
  return count;
}

cl::Program Programs::build(const std::string& stem, const Variables& defines) {
  const SignalKeeper keeper;
  std::string options = "-w";
  for (const auto& [name, value] : defines) options += formatted(" -D{}={}", name, value);
  if (const auto limit = defines.find(kRegisterLimit); limit != defines.end())
    options += register_limit_option(device_, limit->second);
  const std::string& source = source_of(stem);
  if (const auto cached = cache_ ? cache_->load(context_, source, options) : std::nullopt)
    return *cached;
  cl::Program program = build_program(context_, device_, source, options);
  const auto wgmma = defines.find("WGMMA");
  if (contains(source, kSm90aMark) && (wgmma == defines.end() || wgmma->second != 0))
    program = retarget_to_sm_90a(program, device_, options);
  if (cache_) cache_->save(program, source, options);
  return program;
}

std::string built_in_source(const std::string& stem) {
  std::set<std::string> seen;
  std::string source;
  append_source(stem + ".cl", seen, source);
  return source;
}

}  // namespace sgemm
