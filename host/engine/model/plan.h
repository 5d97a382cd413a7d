#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/manifest/expression.h"
#include "engine/model/cost.h"

// Chooses a GPU kernel's variant and schedule for a shape: the pair with the least predicted time.
//
// Three parameters belong to the schedule, and change no code:
//   BAND       tile rows that are walked together
//   STRATEGY   a TileStrategy, or 0 for the best; a shape with no use for it gets plain tiles
//   SHARES     work-groups for each compute unit that share tiles, or 0 for the best

namespace sgemm {

// The parameters but for those three.
Variables without_schedule(Variables parameters);

struct Variant {
  Variables parameters;
  int64_t registers = 0;  // of a work-item
  Speed speed;
  bool spills = false;  // on this device, so it is only for overrides that ask for its like
};

// A variant's work-group.
struct Group {
  Tile tile;
  int64_t items = 1;
  int64_t local_bytes = 0;
  double least_k_block_us = 0;  // as in a TileKernel
};

// One kernel file's variants that are worth choosing from.
struct Family {
  std::string stem;  // of its .cl and .toml files, such as "kernels/fast/gpu"
  std::vector<Variant> variants;
  std::function<Group(const Variables&)> describe;
  std::vector<TileStrategy> strategies = {TileStrategy::split_k, TileStrategy::stream_k,
                                          TileStrategy::merge_batch};
  // Adds the cost of the kernels that run before and after a variant, if there are any.
  std::function<void(const Variables&, const Schedule&, Cost&)> add_other_kernels;
  bool aligns = false;  // as in a KernelPlan
};

struct KernelPlan {
  std::string stem;
  Variables parameters;  // all that the manifest lists
  Schedule schedule{};
  int64_t items = 1;  // of a work-group
  int64_t wave = 1;   // work-groups that the device holds at once
  Cost cost;
  Tile tile;
  bool aligns = false;  // operands that are not aligned are copied first: see kernels/fast/align.cl

  // The parameters that the kernel is compiled with.
  Variables defines() const { return without_schedule(parameters); }
  // The most registers that a work-item may have, if the device is to hold a whole wave.
  int64_t register_limit(const DeviceInfo& device) const;
};

// The overrides take the place of what would be chosen, and the rest comes from the variants
// nearest to them; unknown names are ignored. Throws InputError if they break a constraint.
KernelPlan choose_plan(const Family& family, const DeviceInfo& device, const Machine& machine,
                       const Shape& shape, const Variables& overrides);

// All that choose_plan chooses from. Their STRATEGY and SHARES are
// set, so that their parameters ask for just that plan.
std::vector<KernelPlan> all_plans(const Family& family, const DeviceInfo& device,
                                  const Machine& machine, const Shape& shape,
                                  const Variables& overrides);

}  // namespace sgemm
