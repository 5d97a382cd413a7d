#include "engine/model/plan.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/arithmetic.h"
#include "base/error.h"
#include "engine/model/gpu_facts.h"
#include "engine/model/parameters.h"

namespace sgemm {
namespace {

const Variables kScheduleDefaults = {{"BAND", 8}, {"STRATEGY", 0}, {"SHARES", 0}};

// How many work-groups a compute unit holds at once.
int64_t resident_groups(const CoreLimits& core, const Group& group, int64_t registers) {
  constexpr int64_t kGroups = 16;
  return std::max<int64_t>(
      1, std::min({kGroups, core.items / group.items,
                   core.registers / (group.items * round_up(registers, 8)),
                   core.local_bytes / (group.local_bytes + core.reserved_bytes)}));
}

std::vector<Schedule> schedules_of(const Family& family, const Variables& parameters,
                                   const TileKernel& kernel, const Shape& shape, int64_t cores) {
  const auto make = [&](TileStrategy strategy, int64_t wave) {
    return make_schedule(shape, kernel.tile, parameters.at("BAND"), strategy, wave);
  };
  const int64_t wanted = parameters.at("STRATEGY");
  const int64_t shares = parameters.at("SHARES");
  std::vector<Schedule> schedules;
  for (const TileStrategy strategy : family.strategies) {
    if (wanted != 0 && TileStrategy(wanted) != strategy) continue;
    const int64_t most = shares != 0 ? shares : kernel.resident;
    for (int64_t each = std::max<int64_t>(shares, 1); each <= most; each++) {
      if (const auto schedule = make(strategy, each * cores)) schedules.push_back(*schedule);
    }
  }
  if (wanted == 0 || schedules.empty()) {
    if (const auto plain = make(TileStrategy::tiled, 1))
      schedules.insert(schedules.begin(), *plain);
  }
  return schedules;
}

// Calls visit(plan, kernel) for each schedule of the valid variants that the overrides change
// least. Among those, one that spills is the last resort.
template <class Visit>
void for_each_choice(const Family& family, const DeviceInfo& device, const Machine& machine,
                     const Shape& shape, const Variables& overrides, const Visit& visit) {
  using Rank = std::pair<int, bool>;
  std::multimap<Rank, Variant> by_rank;
  for (Variant variant : family.variants) {
    const int changes = override_values(variant.parameters, overrides);
    Variables schedule_parameters = kScheduleDefaults;
    override_values(schedule_parameters, overrides);
    variant.parameters.merge(schedule_parameters);
    const Rank rank{changes, variant.spills};
    by_rank.emplace(rank, std::move(variant));
  }
  const CoreLimits core = gpu_facts(device).core;
  std::optional<Rank> best_rank;
  std::string refusal;
  for (auto& [rank, variant] : by_rank) {
    if (best_rank && rank > *best_rank) break;
    if (const auto fault = parameter_fault(family.stem, variant.parameters, device)) {
      if (refusal.empty()) refusal = *fault;
      continue;
    }
    const Group group = family.describe(variant.parameters);
    const TileKernel kernel{.tile = group.tile,
                            .resident = resident_groups(core, group, variant.registers),
                            .speed = variant.speed,
                            .least_k_block_us = group.least_k_block_us};
    KernelPlan plan{.stem = family.stem,
                    .parameters = std::move(variant.parameters),
                    .items = group.items,
                    .wave = kernel.resident * machine.cores,
                    .tile = group.tile,
                    .aligns = family.aligns};
    for (const Schedule& schedule :
         schedules_of(family, plan.parameters, kernel, shape, machine.cores)) {
      best_rank = rank;
      plan.schedule = schedule;
      plan.cost = predict(machine, kernel, schedule);
      if (family.add_other_kernels) family.add_other_kernels(plan.parameters, schedule, plan.cost);
      visit(plan, kernel);
    }
  }
  if (!best_rank) throw InputError(refusal);
}

}  // namespace

Variables without_schedule(Variables parameters) {
  std::erase_if(parameters,
                [](const auto& entry) { return kScheduleDefaults.contains(entry.first); });
  return parameters;
}

int64_t KernelPlan::register_limit(const DeviceInfo& device) const {
  const int64_t resident = std::max<int64_t>(1, wave / device.compute_units);
  return std::min<int64_t>(255, gpu_facts(device).core.registers / (resident * items) / 8 * 8);
}

KernelPlan choose_plan(const Family& family, const DeviceInfo& device, const Machine& machine,
                       const Shape& shape, const Variables& overrides) {
  KernelPlan best{.cost = {.predicted_us = HUGE_VAL}};
  const auto keep_better = [&](const KernelPlan& plan, const TileKernel& /*kernel*/) {
    if (plan.cost.predicted_us >= best.cost.predicted_us) return;
    best = plan;
  };
  for_each_choice(family, device, machine, shape, overrides, keep_better);
  return best;
}

std::vector<KernelPlan> all_plans(const Family& family, const DeviceInfo& device,
                                  const Machine& machine, const Shape& shape,
                                  const Variables& overrides) {
  std::vector<KernelPlan> plans;
  const auto add = [&](KernelPlan plan, const TileKernel& kernel) {
    plan.parameters["SHARES"] = ceil_div(plan.schedule.sharers, machine.cores);
    plan.parameters["STRATEGY"] = int64_t(plan.schedule.strategy());
    const auto asked = schedules_of(family, plan.parameters, kernel, shape, machine.cores);
    // A limit on the sharers may have made it what no parameters ask for.
    if (asked.front().sharers == plan.schedule.sharers) plans.push_back(std::move(plan));
  };
  for_each_choice(family, device, machine, shape, overrides, add);
  return plans;
}

}  // namespace sgemm
