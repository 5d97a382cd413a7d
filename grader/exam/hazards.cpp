#include "exam/hazards.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/format.h"

namespace sgemm::grader {
namespace {

// How far apart the sizes are at which the grid grows.
int64_t tile_along(const Performer& performer, const Launch& launch, Shape shape,
                   int64_t Shape::*size) {
  constexpr int64_t kLargestTile = 256;
  constexpr int64_t kLeastSide = 16;
  std::vector<int64_t> growths;
  std::vector<int64_t> grid;
  for (int64_t step = 0; step <= 2 * kLargestTile && growths.size() < 3; step++, shape.*size += 1) {
    try {
      const std::vector<int64_t> global = performer.bind(launch, shape).global;
      if (std::exchange(grid, global) != global) growths.push_back(step);
    } catch (const KernelFault&) {
      continue;  // a constraint rules this size out
    }
  }
  return growths.size() < 3 ? kLeastSide : round_up(kLeastSide, growths[2] - growths[1]);
}

// The largest of the kernel's numbers that could be the depth of what it stages.
int64_t tile_depth(const Clues& clues, const Signature& signature, int64_t side, int64_t unit) {
  constexpr int64_t kDeepest = 128;
  int64_t depth = 16;
  for (const int64_t number : clues.numbers) {
    const bool fits = number * side * kFloatBytes <= signature.local_bytes;
    if (number > depth && number <= kDeepest && unit % number == 0 && fits) depth = number;
  }
  return depth;
}

// One work-group's share of the problem, in one step along K.
Shape tile_of(Checker& checker, const Launches& launches, const Launch& launch) {
  const Performer& performer = checker.performer();
  const Shape& regular = launches.regular_shape();
  const int64_t unit = unit_of(regular);
  Shape tile{tile_along(performer, launch, regular, &Shape::m),
             tile_along(performer, launch, regular, &Shape::n)};
  tile.k = tile_depth(performer.clues(), launch.signature, std::min(tile.m, tile.n), unit);
  if (takes_one_size(launch.arguments))
    tile.m = tile.n = 2 * (tile.k = std::lcm(std::lcm(tile.m, tile.n), tile.k));
  // A finding counts against every shape only if this truly is a multiple of the tile.
  const bool too_small = !checker.glance(launch, {tile.m, tile.n, 2 * tile.k}).ok() &&
                         checker.glance(launch, regular).ok();
  return too_small ? Shape{unit, unit, unit} : tile;
}

Shape two_steps_of(const Shape& tile) { return {tile.m, tile.n, 2 * tile.k}; }

// With the shape's own remainders, and two steps along K.
Shape miniature(const Shape& shape, const Shape& tile) {
  const auto cut = [](int64_t size, int64_t side) { return std::min(size, side + size % side); };
  return {cut(shape.m, tile.m), cut(shape.n, tile.n),
          shape.k % tile.k == 0 ? std::min(shape.k, 2 * tile.k) : cut(shape.k, tile.k)};
}

// Shapes that one launch takes, and whose sizes each fall short of, meet or pass the tile alike.
struct Kind {
  std::string launch;
  std::array<int, 3> fits{};
  bool passed = false;
  Shape sample;
  std::vector<ShapeRecord*> shapes;

  bool has_every_edge() const { return fits == std::array{1, 1, 1}; }
};

class HazardSearch {
 public:
  HazardSearch(Simulator& simulator, Checker& checker, Launches& launches, Record& record)
      : simulator_(simulator), checker_(checker), launches_(launches), record_(record) {}

  std::vector<Flaw> run() {
    const Launch& launch = launches_.plan().launch;
    const std::vector<Finding> everywhere =
        simulate(launch, two_steps_of(tile_for(record_.launch)));
    for (const Finding& finding : everywhere) record_.hazards = record_.hazards | finding.hazards();
    if (!everywhere.empty()) {
      record_.message = everywhere[0].text;
      return flaws_;
    }
    bool failure_is_explained = false;
    std::set<std::string> cleared;  // launches that are clean with all three edges at once
    for (const Kind& kind : kinds()) {
      if (kind.passed ? cleared.contains(kind.launch) : failure_is_explained) continue;
      const auto findings =
          simulate(checker_.performer().recall(kind.shapes[0]->launch), kind.sample);
      failure_is_explained |= !kind.passed;
      if (findings.empty() && kind.has_every_edge()) cleared.insert(kind.launch);
      for (ShapeRecord* shape : kind.shapes) blame(*shape, findings, kind.sample);
    }
    return flaws_;
  }

 private:
  const Shape& tile_for(const LaunchUsed& used) {
    const auto [known, is_new] = tiles_.try_emplace(used.options);
    if (is_new) known->second = tile_of(checker_, launches_, checker_.performer().recall(used));
    return known->second;
  }

  // Those that passed come first, since only they can change the score.
  std::vector<Kind> kinds() {
    std::vector<Kind> kinds;
    for (ShapeRecord& shape : record_.shapes) {
      if (shape.status == Status::timeout || shape.status == Status::refused) continue;
      const Shape& tile = tile_for(shape.launch);
      const Shape& sizes = shape.run_as;
      const auto fit = [](int64_t size, int64_t side) {
        return size < side ? -1 : size % side == 0 ? 0 : 1;
      };
      const Kind own{shape.launch.options,
                     {fit(sizes.m, tile.m), fit(sizes.n, tile.n), fit(sizes.k, tile.k)},
                     shape.values_right,
                     miniature(sizes, tile)};
      if (own.launch == record_.launch.options && own.fits == std::array{0, 0, 0}) continue;
      auto kind = std::ranges::find_if(kinds, [&](const Kind& other) {
        return other.launch == own.launch && other.fits == own.fits && other.passed == own.passed &&
               // Kernels that load vectors treat sizes that are multiples of them apart.
               (other.sample.n % 4 == 0) == (sizes.n % 4 == 0) &&
               (other.sample.k % 4 == 0) == (sizes.k % 4 == 0);
      });
      (kind == kinds.end() ? kinds.emplace_back(own) : *kind).shapes.push_back(&shape);
    }
    std::ranges::stable_sort(kinds, std::greater(), [](const Kind& kind) {
      return std::tuple(kind.passed, kind.has_every_edge(), kind.shapes.size());
    });
    return kinds;
  }

  std::vector<Finding> simulate(const Launch& launch, const Shape& shape) {
    const Simulation simulation = simulator_.run(launch, shape);
    note_simulation(simulation, shape, flaws_, record_);
    return simulation.findings;
  }

  Simulator& simulator_;
  Checker& checker_;
  Launches& launches_;
  Record& record_;
  std::map<std::string, Shape> tiles_;
  std::vector<Flaw> flaws_;
};

}  // namespace

void note_simulation(const Simulation& simulation, const Shape& shape, std::vector<Flaw>& flaws,
                     Record& record) {
  if (!simulation.gap.empty()) record.unchecked.push_back(simulation.gap);
  for (const Finding& finding : simulation.findings) {
    if (std::ranges::count(flaws, finding.flaw) > 0) continue;
    flaws.push_back(finding.flaw);
    record.findings.push_back(formatted("On {}, {}", to_string(shape), finding.text));
  }
}

void blame(ShapeRecord& shape, const std::vector<Finding>& findings, const Shape& sample) {
  for (const Finding& finding : findings) shape.hazards = shape.hazards | finding.hazards();
  if (findings.empty() || shape.status != Status::ok) return;
  shape.status = Status::unsafe;
  shape.message =
      formatted("on {}, which has the same edges, {}", to_string(sample), findings[0].text);
}

std::vector<Flaw> look_for_hazards(Simulator& simulator, Checker& checker, Launches& launches,
                                   Record& record) {
  return HazardSearch(simulator, checker, launches, record).run();
}

bool seems_safe(Simulator& simulator, Checker& checker, const Launches& launches,
                const Launch& launch) {
  return simulator.run(launch, two_steps_of(tile_of(checker, launches, launch))).findings.empty();
}

}  // namespace sgemm::grader
