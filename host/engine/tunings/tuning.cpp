#include "engine/tunings/tuning.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/format.h"
#include "base/json.h"
#include "engine/model/fast_plan.h"

namespace sgemm {
namespace {

int64_t nearest_power_of_two(int64_t size) {
  return int64_t{1} << std::lround(std::log2(double(std::max<int64_t>(1, size))));
}

// What `sgemm tune` accepts. The model's arithmetic rests on that.
bool is_tunable(const Shape& shape) {
  return std::min({shape.m, shape.n, shape.k, shape.batch}) >= 1 &&
         std::ranges::all_of(kMatrices, [&](Matrix matrix) {
           return shape.rough_elements(matrix) <= double(kMaxSize);
         });
}

// On a GPU the best tile goes with how evenly the tiles share out: the winner at 2048 loses a
// quarter at 2200. The model's plan changes at the same places.
std::string usual_plan_name(const Shape& shape, const DeviceInfo& device) {
  try {
    const Schedule usual = plan_fast(device, estimate_machine(device), shape).schedule;
    const std::string tile =
        is_thin(shape) ? "-thin" : formatted("-tile{}x{}", usual.tile_m, usual.tile_n);
    return usual.strategy() == TileStrategy::tiled
               ? tile
               : formatted("{}-{}", tile, to_string(usual.strategy()));
  } catch (const InputError&) {
    return "";  // no tile fits this device, but CLBlast may still be tuned
  }
}

}  // namespace

Tuning make_tuning(std::string kernel, const DeviceInfo& device, const Shape& shape,
                   Variables parameters, double median_ms) {
  return {
      std::move(kernel), device.name, device.architecture,   device.vendor, to_string(device.kind),
      device.driver,     shape,       std::move(parameters), median_ms};
}

std::string shape_class(const Shape& shape, const DeviceInfo& device) {
  const bool on_cpu = device.kind == DeviceKind::cpu;
  // Past these sizes a product fills the device many times over, and more of it changes nothing.
  const int64_t largest = on_cpu ? 2048 : 4096;
  const auto side = [&](int64_t size) {
    return std::clamp<int64_t>(nearest_power_of_two(size), 16, largest);
  };
  const bool deep = shape.k >= 8 * std::max({shape.m, shape.n, int64_t{128}});
  std::string name = formatted("{}x{}", side(shape.m), side(shape.n));
  if (shape.batch > 1) name.insert(0, formatted("{}-of-", nearest_power_of_two(shape.batch)));
  if (shape.k <= 128 || deep) name += deep ? "-deep" : "-shallow";
  if (on_cpu) return is_thin(shape) ? name + "-thin" : name;
  // Odd rows make another kernel.
  return name + usual_plan_name(shape, device) +
         (shape.n % 4 != 0 || shape.k % 4 != 0 ? "-ragged" : "");
}

std::string format_tunings(const std::vector<Tuning>& tunings) {
  Json entries = Json::array();
  for (const Tuning& tuning : tunings) {
    entries.push_back({{"kernel", tuning.kernel},
                       {"device", tuning.device},
                       {"architecture", tuning.architecture},
                       {"vendor", tuning.vendor},
                       {"kind", tuning.kind},
                       {"driver", tuning.driver},
                       {"m", tuning.shape.m},
                       {"n", tuning.shape.n},
                       {"k", tuning.shape.k},
                       {"batch", tuning.shape.batch},
                       {"params", tuning.parameters},
                       {"median_ms", tuning.median_ms}});
  }
  return json_document({{"tunings", entries}});
}

std::vector<Tuning> parse_tunings(std::string_view text) {
  std::vector<Tuning> tunings;
  read_json_document(text, "it", "damaged", "remove it, or tune again", [&](const Json& document) {
    for (const Json& entry : document.at("tunings")) {
      tunings.push_back({entry.at("kernel"), entry.at("device"), entry.at("architecture"),
                         entry.at("vendor"), entry.at("kind"), entry.at("driver"),
                         Shape{entry.at("m"), entry.at("n"), entry.at("k"), entry.at("batch")},
                         entry.at("params").get<Variables>(), entry.at("median_ms")});
      if (!is_tunable(tunings.back().shape))
        throw InputError("it is damaged (no tuning has such sizes); remove it, or tune again");
    }
  });
  return tunings;
}

}  // namespace sgemm
