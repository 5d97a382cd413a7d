#include "target/settling.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/source/clues.h"
#include "harness/trial/candidates.h"
#include "target/proposal.h"

namespace sgemm {
namespace {

bool has_axis(const TuningTarget& target, const std::string& name) {
  return std::ranges::any_of(target.axes, [&](const Axis& axis) { return axis.name == name; });
}

// No check would see what another value did to the file's other kernels.
void drop_axes_of_other_kernels(TuningTarget& target, const std::string& entry) {
  const ParameterValues used = propose_parameters(
      compiled_text(target.original), overlay(target.original.manifest, {.entry = entry}));
  std::erase_if(target.axes, [&](const Axis& axis) { return !used.contains(axis.name); });
}

// In the dimensions that the kernel uses.
void add_local_axes(TuningTarget& target, const DeviceInfo& device) {
  const Clues clues = find_clues(target.original.source.text());
  const bool plane = clues.uses_items[0] && clues.uses_items[1];
  std::vector<std::string> names;
  for (const size_t dimension : {0, 1}) {
    if (!clues.uses_items.at(dimension)) continue;
    Axis& axis = target.axes.emplace_back(Axis{kLocalNames.at(dimension)});
    for (int64_t size = 1; size <= (plane ? 256 : 1024); size *= 2) axis.values.push_back(size);
    names.push_back(axis.name);
  }
  // A smaller group leaves lanes idle on any device.
  target.constraints.push_back(formatted("{0} >= {1} && {0} <= {2}", join(names, " * "),
                                         std::min<int64_t>(16, device.max_group_items),
                                         std::min<int64_t>(1024, device.max_group_items)));
}

}  // namespace

void settle_axes(TuningTarget& target, const Manifest& launch, bool local_is_free,
                 const DeviceInfo& device) {
  if (target.proposed) drop_axes_of_other_kernels(target, launch.entry);
  if (!target.local_is_unsaid()) return;
  if (target.proposed && local_is_free) add_local_axes(target, device);
  const bool tunes_local = has_axis(target, kLocalNames[0]) || has_axis(target, kLocalNames[1]);
  for (size_t i = 0; i < kLocalNames.size(); i++) {
    const std::string& name = kLocalNames.at(i);
    // 0 where the driver chose it.
    const int64_t size = i < launch.local.size() ? nominal_size(launch.local[i]).value_or(0) : 0;
    if (size > 0) target.original_values[name] = size;
    if (has_axis(target, name)) continue;
    // A dimension that is not tuned stays as the original has it.
    const bool named = mentions(join(target.constraints, "\n"), name);
    if (tunes_local && (size > 1 || named)) {
      target.axes.push_back({name, {std::max<int64_t>(1, size)}});
    } else if (named) {
      throw InputError(
          formatted("a constraint names {}, but the local size of {} is not free to tune; remove "
                    "that constraint",
                    name, target.original.name));
    }
  }
}

}  // namespace sgemm
