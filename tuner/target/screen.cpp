#include "target/screen.h"

#include "base/format.h"
#include "base/strings.h"
#include "harness/launch/signature.h"
#include "harness/trial/candidates.h"

namespace sgemm {

Screen::Screen(const TuningTarget& target, const LaunchRule& rule, DeviceInfo device,
               const Shape& shape, std::string entry)
    : target_(target),
      rule_(rule),
      device_(std::move(device)),
      shape_(shape),
      entry_(std::move(entry)),
      constraints_(target.derived_constraints()),
      most_items_(mentions(target.original.source.text(), "reqd_work_group_size")
                      ? most_required_items(device_)
                      : device_.max_group_items) {}

std::string Screen::reason_to_drop(const Variables& parameters) {
  // A library has its limits among its constraints.
  if (target_.original.engine != Engine::file) return "";
  if (rule_.fewest_items(parameters) > double(most_items_)) return group_too_large();
  const auto known = known_.find(parameters);
  return known != known_.end() ? known->second : known_[parameters] = reason_in_source(parameters);
}

bool Screen::breaks_no_constraint(const Variables& parameters) const {
  return constraints_.empty() ||
         broken(variables_of(compiled_text(target_.configured(parameters)), parameters)) == nullptr;
}

// A constraint does not bind a configuration whose #if branches lack one of its constants.
const std::string* Screen::broken(const Variables& variables) const {
  for (const std::string& text : constraints_) {
    const Expression constraint(text);
    if (constraint.names_only(variables) && !constraint.holds(variables)) return &text;
  }
  return nullptr;
}

Variables Screen::variables_of(const std::string& text, const Variables& parameters) const {
  Variables variables = parameters;
  variables.merge(find_constants(text).values);
  variables.merge(device_limits(device_));
  const Manifest& manifest = target_.original.manifest;
  // Only a run can tell the padded sizes, so what depends on them is not tested here.
  if (manifest.pads()) return variables;
  return launch_variables(variables, shape_, storage_of(manifest));
}

std::string Screen::reason_in_source(const Variables& parameters) const {
  const Candidate candidate = target_.configured(parameters);
  const Manifest& manifest = candidate.manifest;
  const std::string text = compiled_text(candidate);
  const Variables variables = variables_of(text, parameters);
  if (const std::string* constraint = broken(variables)) return "the constraint " + *constraint;
  double items = 1;
  for (const auto* sizes : {&manifest.local, &manifest.global}) {
    for (const std::string& size : *sizes) {
      if (manifest.pads() && names_a_size(size)) continue;
      if (!Expression("(" + size + ") > 0").holds(variables))
        return "a launch size that is not above 0";
      if (sizes == &manifest.local) items *= double(evaluate(size, variables));
    }
  }
  if (items > double(most_items_)) return group_too_large();
  if (declared_local_bytes(text, entry_) > device_.static_local_bytes()) {
    return formatted("more __local memory than the device's {}",
                     format_bytes(double(device_.static_local_bytes())));
  }
  return "";
}

std::string Screen::group_too_large() const {
  return formatted("a work-group of more than the device's {} work-items", most_items_);
}

}  // namespace sgemm
