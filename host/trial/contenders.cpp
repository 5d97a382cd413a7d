#include "trial/contenders.h"

#include <algorithm>
#include <set>

#include "core/embedded.h"
#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "io/kernel_file.h"

namespace sgemm {
namespace {

const std::vector<std::string> kBuiltIns = {"naive", "tiled32", "reg64x32",
                                            "fast",  "split",   "auto"};

Manifest manifest_of_fast() {
  return overlay(overlay(embedded_manifest("kernels/fast/cpu.toml"),
                         embedded_manifest("kernels/fast/gpu.toml")),
                 embedded_manifest("kernels/fast/thin.toml"));
}

Manifest manifest_of_split() { return embedded_manifest("kernels/split/split.toml"); }

Contender kernel_named(const std::string& name) {
  if (name == "fast") return {.name = name, .engine = Engine::fast, .manifest = manifest_of_fast()};
  if (name == "split")
    return {.name = name, .engine = Engine::split, .manifest = manifest_of_split()};
  if (name == "auto") {
    return {.name = name,
            .engine = Engine::automatic,
            .manifest = overlay(manifest_of_fast(), manifest_of_split())};
  }
  if (std::count(kBuiltIns.begin(), kBuiltIns.end(), name) > 0) {
    const std::string stem = "kernels/ladder/" + name;
    return {.name = name,
            .source = Source::of(stem + ".cl", embedded_file(stem + ".cl")),
            .manifest = embedded_manifest(stem + ".toml")};
  }
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored)) {
    throw InputError(formatted("{} is neither a file nor a built-in kernel ({})", quote(name),
                               join(kBuiltIns, ", ")));
  }
  return {.name = name,
          .built_in = false,
          .source = read_kernel_source(name),
          .manifest = read_manifest_beside(name)};
}

Contender peer_named(const std::string& name) {
  if (name == "openblas") return {.name = name, .engine = Engine::openblas};
  if (name == "cublas") return {.name = name, .engine = Engine::cublas};
  throw InputError("--peer must be openblas or cublas, not " + quote(name));
}

// A launch on the command line is for the user's files, or else for the ladder kernels named.
void give_launch(std::vector<Contender>& contenders, const Lineup& lineup) {
  if (lineup.launch == Manifest{}) return;
  const bool has_files = std::any_of(contenders.begin(), contenders.end(),
                                     [](const Contender& c) { return !c.built_in; });
  bool used = false;
  for (Contender& contender : contenders) {
    if (contender.engine != Engine::file || lineup.kernels.empty() ||
        contender.built_in == has_files)
      continue;
    contender.manifest = overlay(contender.manifest, lineup.launch);
    used = true;
  }
  if (!used)
    throw InputError(
        "--entry, --local, --global and their kin describe a kernel file; name it with --kernel");
}

void give_defines(std::vector<Contender>& contenders, const Defines& defines, Progress& progress) {
  for (const auto& [name, value] : defines) {
    bool used = false;
    for (Contender& contender : contenders) {
      if (!uses_name(contender, name)) continue;
      if (contender.is_library() && !parse_integer(value)) {
        throw InputError(
            formatted("-D {} is a parameter of {}, so it must be a whole number, not {}", name,
                      contender.name, quote(value)));
      }
      contender.defines[name] = value;
      used = true;
    }
    if (!used)
      progress.announce(
          formatted("warning: -D {} has no effect, since no kernel uses that name", name));
  }
}

// A parameter that the file leaves to the compiler's -D starts at its first value.
void default_parameters(Contender& contender) {
  std::set<std::string> defined;
  for (const Definition& definition : find_constants(compiled_text(contender)).definitions) {
    if (definition.active) defined.insert(definition.name);
  }
  for (const auto& [name, values] : contender.manifest.parameters) {
    if (!defined.contains(name)) contender.defines.emplace(name, std::to_string(values.front()));
  }
}

void check_names(const Contender& contender) {
  const Manifest& manifest = contender.manifest;
  Variables known = launch_variables(find_constants(compiled_text(contender)).values, {}, {});
  known.merge(device_limits({}));
  for (const auto* list :
       {&manifest.arguments, &manifest.local, &manifest.global, &manifest.constraints}) {
    for (const std::string& text : *list) {
      if (list == &manifest.arguments && (text == "A" || text == "B" || text == "C")) continue;
      try {
        Expression(text).require_names(known);
      } catch (const InputError& error) {
        throw InputError(formatted("the launch of {}: {}", contender.name, error.what()));
      }
    }
  }
}

std::vector<std::string> without_repeats(std::vector<std::string> names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

}  // namespace

std::vector<Contender> choose_contenders(const Lineup& lineup, Progress& progress) {
  std::vector<Contender> contenders;
  for (const std::string& name :
       without_repeats(lineup.kernels.empty() ? kBuiltIns : lineup.kernels)) {
    if (name != kBaselineName) contenders.push_back(kernel_named(name));
  }
  give_launch(contenders, lineup);
  give_defines(contenders, lineup.defines, progress);
  for (Contender& contender : contenders) {
    if (contender.engine != Engine::file) continue;
    default_parameters(contender);
    check_names(contender);
  }
  contenders.push_back(baseline_contender());
  for (const std::string& name : without_repeats(lineup.peers))
    contenders.push_back(peer_named(name));
  return contenders;
}

Contender contender_named(const std::string& name) {
  Progress silent;
  return choose_contenders({.kernels = {name}}, silent).front();
}

Contender file_contender(const std::string& name, Source source, Manifest manifest) {
  Contender contender{.name = name,
                      .built_in = false,
                      .source = std::move(source),
                      .manifest = std::move(manifest)};
  default_parameters(contender);
  check_names(contender);
  return contender;
}

bool uses_name(const Contender& contender, const std::string& name) {
  const Manifest& manifest = contender.manifest;
  if (manifest.parameters.contains(name)) return true;
  if (contender.engine != Engine::file) return false;
  std::string text = contender.source.text();
  for (const auto* list :
       {&manifest.arguments, &manifest.local, &manifest.global, &manifest.constraints}) {
    text.append("\n").append(join(*list, "\n"));
  }
  return mentions(text, name);
}

Contender baseline_contender() {
  return {.name = std::string(kBaselineName), .engine = Engine::clblast};
}

std::string compiled_text(const Contender& contender) {
  return apply_defines(contender.source.text(), contender.defines);
}

}  // namespace sgemm
