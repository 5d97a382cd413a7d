#include "subject/settling.h"

#include <algorithm>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "kernel/clues.h"
#include "subject/proposal.h"
#include "trial/contenders.h"

namespace sgemm {
namespace {

bool has_axis(const Subject& subject, const std::string& name) {
  return std::any_of(subject.axes.begin(), subject.axes.end(),
                     [&](const Axis& axis) { return axis.name == name; });
}

// No check would see what another value did to the file's other kernels.
void drop_axes_of_other_kernels(Subject& subject, const std::string& entry) {
  const ParameterValues used = propose_parameters(
      compiled_text(subject.original), overlay(subject.original.manifest, {.entry = entry}));
  std::erase_if(subject.axes, [&](const Axis& axis) { return !used.contains(axis.name); });
}

// In the dimensions that the kernel uses.
void add_local_axes(Subject& subject, const DeviceInfo& device) {
  const Clues clues = find_clues(subject.original.source.text());
  const bool plane = clues.uses_items[0] && clues.uses_items[1];
  std::vector<std::string> names;
  for (const size_t dimension : {0, 1}) {
    if (!clues.uses_items.at(dimension)) continue;
    Axis& axis = subject.axes.emplace_back(Axis{kLocalNames.at(dimension)});
    for (int64_t size = 1; size <= (plane ? 256 : 1024); size *= 2) axis.values.push_back(size);
    names.push_back(axis.name);
  }
  // A smaller group leaves lanes idle on any device.
  subject.constraints.push_back(formatted("{0} >= {1} && {0} <= {2}", join(names, " * "),
                                          std::min<int64_t>(16, device.max_group_items),
                                          std::min<int64_t>(1024, device.max_group_items)));
}

}  // namespace

void settle_axes(Subject& subject, const Manifest& launch, bool local_is_free,
                 const DeviceInfo& device) {
  if (subject.proposed) drop_axes_of_other_kernels(subject, launch.entry);
  if (!subject.local_is_unsaid()) return;
  if (subject.proposed && local_is_free) add_local_axes(subject, device);
  const bool tunes_local = has_axis(subject, kLocalNames[0]) || has_axis(subject, kLocalNames[1]);
  for (size_t i = 0; i < kLocalNames.size(); i++) {
    const std::string& name = kLocalNames.at(i);
    // 0 where the driver chose it.
    const int64_t size = i < launch.local.size() ? nominal_size(launch.local[i]).value_or(0) : 0;
    if (size > 0) subject.original_values[name] = size;
    if (has_axis(subject, name)) continue;
    // A dimension that is not tuned stays as the original has it.
    const bool named = mentions(join(subject.constraints, "\n"), name);
    if (tunes_local && (size > 1 || named)) {
      subject.axes.push_back({name, {std::max<int64_t>(1, size)}});
    } else if (named) {
      throw InputError(formatted(
          "a constraint names {}, but the local size of {} is not free to tune; leave it out", name,
          subject.original.name));
    }
  }
}

}  // namespace sgemm
