#include "engine/manifest/manifest.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/strings.h"

namespace sgemm {

std::vector<std::string*> expressions_in(Manifest& manifest) {
  std::vector<std::string*> all;
  const auto add_launch = [&](auto& launch) {
    for (std::string& text : launch.arguments) {
      if (text != "A" && text != "B" && text != "C" && !manifest.buffers.contains(text))
        all.push_back(&text);
    }
    for (auto* sizes : {&launch.local, &launch.global}) {
      for (std::string& text : *sizes) all.push_back(&text);
    }
  };
  add_launch(manifest);
  std::ranges::for_each(manifest.before, add_launch);
  std::ranges::for_each(manifest.after, add_launch);
  for (auto* list : {&manifest.constraints, &manifest.pad}) {
    for (std::string& text : *list) all.push_back(&text);
  }
  for (auto& [name, length] : manifest.buffers) all.push_back(&length);
  return all;
}

std::vector<std::string> expressions_of(Manifest manifest) {
  std::vector<std::string> texts;
  for (std::string* text : expressions_in(manifest)) texts.push_back(std::move(*text));
  return texts;
}

std::vector<std::string> for_each_size(std::vector<std::string> multiples) {
  if (multiples.size() == 1) return {multiples[0], multiples[0], multiples[0]};
  if (multiples.size() != 3)
    throw InputError("give one multiple for all the sizes, or three for M, N and K");
  return multiples;
}

Variables device_limits(const DeviceInfo& device) {
  return {{"MAX_GROUP_ITEMS", device.max_group_items},
          {"MAX_LOCAL_BYTES", device.static_local_bytes()}};
}

Manifest embedded_manifest(const std::string& path) {
  return parse_manifest(embedded_file(path), path);
}

Layout parse_layout(std::string_view text) {
  if (lowercase(text) == "row-major") return Layout::row_major;
  if (lowercase(text) == "column-major") return Layout::column_major;
  throw InputError("the layout must be row-major or column-major, not " + quote(text));
}

Manifest overlay(Manifest base, const Manifest& changes) {
  if (!changes.entry.empty()) base.entry = changes.entry;
  if (changes.layout) base.layout = changes.layout;
  for (const auto list : {&Manifest::arguments, &Manifest::transposed, &Manifest::local,
                          &Manifest::global, &Manifest::constraints}) {
    if (!(changes.*list).empty()) base.*list = changes.*list;
  }
  for (const auto& [name, values] : changes.parameters) base.parameters[name] = values;
  for (const auto& [name, value] : changes.defines) base.defines[name] = value;
  if (changes.pads()) {
    base.pad = changes.pad;
    base.infers_pad = changes.infers_pad;
  }
  if (changes.has_steps()) {
    base.buffers = changes.buffers;
    base.before = changes.before;
    base.after = changes.after;
  }
  return base;
}

std::optional<std::string> broken_constraint(const Manifest& manifest, const Variables& variables) {
  for (const std::string& constraint : manifest.constraints) {
    if (evaluate(constraint, variables) == 0) return constraint;
  }
  return std::nullopt;
}

}  // namespace sgemm
