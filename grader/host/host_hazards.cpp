#include "host/host_hazards.h"

#include <algorithm>

#include "core/format.h"
#include "exam/hazards.h"

namespace sgemm::grader {
namespace {

// Only two work-groups are simulated, so M and N cost little. K costs in proportion.
constexpr int64_t kWidestTile = 256;
constexpr std::array<int64_t, 2> kDepths = {32, 128};

Shape with_same_edges(const Shape& shape, int64_t depth) {
  const auto cut = [](int64_t size, int64_t side) { return std::min(size, side + size % side); };
  return {cut(shape.m, kWidestTile), cut(shape.n, kWidestTile),
          shape.k % depth == 0 ? std::min(shape.k, 2 * depth) : cut(shape.k, depth)};
}

int ragged_sides(const ShapeRecord& record) {
  const auto ragged = [](int64_t size) { return size > 16 && size % 16 != 0 ? 1 : 0; };
  return ragged(record.shape.m) + ragged(record.shape.n) + ragged(record.shape.k);
}

class HostSimulation {
 public:
  HostSimulation(HostChecker& checker, const Rubric& rubric, const std::filesystem::path& oclgrind,
                 Record& record)
      : checker_(checker),
        rubric_(rubric),
        record_(record),
        kernels_{.source = checker.performer().code().kernels},
        simulator_(kernels_, checker.performer().cell(), oclgrind, rubric.oclgrind_seconds) {}

  std::vector<Flaw> run() {
    const Shape regular{kWidestTile, 2 * kWidestTile, 2 * kWidestTile};
    if (const auto everywhere = simulate(regular); everywhere && !everywhere->empty()) {
      for (const Finding& finding : *everywhere)
        record_.hazards = record_.hazards | finding.hazards();
      record_.message = everywhere->front().text;
      return flaws_;
    }
    std::vector<ShapeRecord*> shapes;
    for (ShapeRecord& shape : record_.shapes) {
      if (shape.values_right &&
          with_same_edges(shape.shape, kDepths[0]) != with_same_edges(regular, kDepths[0]))
        shapes.push_back(&shape);
    }
    std::ranges::stable_sort(shapes, std::greater(),
                             [](const ShapeRecord* shape) { return ragged_sides(*shape); });
    for (ShapeRecord* shape : shapes) {
      const auto findings = simulate(shape->shape);
      if (!findings)
        record_.unchecked.push_back(
            formatted("Races, divergence and overruns on {}: no smaller shape stands for it",
                      to_string(shape->shape)));
      if (findings) blame(*shape, *findings, sample_);
      if (findings && flaws_.empty() && ragged_sides(*shape) == 3) break;
    }
    return flaws_;
  }

 private:
  // A sample on which the code is wrong is one that it was not written for, and tells nothing.
  std::optional<std::vector<Finding>> simulate(const Shape& shape) {
    for (const int64_t depth : kDepths) {
      sample_ = with_same_edges(shape, depth);
      if (!checker_.glance(sample_).values_right) continue;
      const Simulation simulation = simulator_.run_untracked(sample_, [&](const Settings& cell) {
        return !HostPerformer(checker_.performer().code(), rubric_, cell)
                    .whole({sample_, DataKind::integers, GuardedEnd::start}, true, 1)
                    .fault;
      });
      note_simulation(simulation, sample_, flaws_, record_);
      return simulation.findings;
    }
    return std::nullopt;
  }

  HostChecker& checker_;
  const Rubric& rubric_;
  Record& record_;
  Contender kernels_;
  Simulator simulator_;
  Shape sample_;
  std::vector<Flaw> flaws_;
};

}  // namespace

std::vector<Flaw> look_for_hazards(HostChecker& checker, const Rubric& rubric,
                                   const std::filesystem::path& oclgrind, Record& record) {
  return HostSimulation(checker, rubric, oclgrind, record).run();
}

}  // namespace sgemm::grader
