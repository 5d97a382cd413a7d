#include "check/host_code/host_hazards.h"

#include <algorithm>
#include <set>

#include "check/hazards.h"
#include "harness/trial/check.h"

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

int ragged_sides(const Outcome& record) {
  const auto ragged = [](int64_t size) { return size > 16 && size % 16 != 0 ? 1 : 0; };
  return ragged(record.shape.m) + ragged(record.shape.n) + ragged(record.shape.k);
}

// The tile does not show, so any shape may have the two work-groups that race.
void blame_host(Outcome& shape, const Simulation& simulation) {
  shape = simulation.amended(shape);
  if (simulation.found(Cause::race_between_groups)) shape.values_right = false;
}

class HostSimulation {
 public:
  HostSimulation(HostExecutor& executor, ReferenceSolver& solver, const Rubric& rubric,
                 Record& record)
      : executor_(executor),
        solver_(solver),
        rubric_(rubric),
        record_(record),
        simulator_(executor.code().kernels, executor.sandbox(), rubric.oclgrind_seconds) {}

  std::vector<Cause> run() {
    const Shape regular{kWidestTile, 2 * kWidestTile, 2 * kWidestTile};
    const std::optional<Simulation> everywhere = simulate(regular, std::nullopt);
    if (everywhere && !everywhere->findings.empty()) {
      for (Outcome& shape : record_.shapes) {
        if (shape.values_right) blame_host(shape, *everywhere);
      }
      blame_all(record_, *everywhere);
      return flaws_;
    }
    std::vector<Outcome*> shapes;
    for (Outcome& shape : record_.shapes) {
      if (shape.values_right) shapes.push_back(&shape);
    }
    std::ranges::stable_sort(shapes, std::greater(),
                             [](const Outcome* shape) { return ragged_sides(*shape); });
    std::set<std::vector<int64_t>> cleared;  // local sizes that are clean with all three edges
    for (Outcome* shape : shapes) {
      const std::vector<int64_t>& local = shape->launch.local;
      if (cleared.contains(local)) continue;
      const std::optional<Simulation> simulation = simulate(shape->shape, local);
      if (!simulation) {
        note_gap(unchecked_because("no smaller shape stands for " + to_string(shape->shape)),
                 record_);
        continue;
      }
      blame_host(*shape, *simulation);
      if (flaws_.empty() && ragged_sides(*shape) == 3) cleared.insert(local);
    }
    return flaws_;
  }

 private:
  // A sample on which the code is wrong is one that it was not written for, and tells nothing. One
  // that it launches in other work-groups takes another path.
  std::optional<Simulation> simulate(const Shape& shape,
                                     const std::optional<std::vector<int64_t>>& local) {
    std::vector<Shape> samples;
    samples.reserve(2 * kDepths.size());
    for (const int64_t depth : kDepths) samples.push_back(with_same_edges(shape, depth));
    for (const int64_t depth : kDepths)
      samples.push_back({shape.m, shape.n, with_same_edges(shape, depth).k});
    for (const Shape& sample : samples) {
      const Outcome outcome =
          check_integers(executor_, executor_.trial(unseen_inputs(sample)), solver_);
      if (!outcome.values_right || local.value_or(outcome.launch.local) != outcome.launch.local)
        continue;
      const auto [known, is_new] = simulations_.try_emplace(to_string(sample));
      if (is_new) known->second = simulate_sample(sample);
      return known->second;
    }
    return std::nullopt;
  }

  Simulation simulate_sample(const Shape& sample) {
    // Its tile does not show, so the work is that of two usual ones.
    constexpr double kUsualElements = 2 * 64 * 64;
    const Simulator::Job job{
        .sample = sample,
        .work = std::min(kUsualElements, double(sample.elements(kC))) * double(sample.k),
        .finds_uninitialised = false,
        .launch = [&](const Settings& sandbox) {
          run_once(executor_.code(), rubric_, sandbox, sample);
        }};
    std::optional<Simulation> simulation = simulator_.reserve(job);
    if (!simulation) simulation = simulator_.run(job);
    note_simulation(*simulation, flaws_, record_);
    return *simulation;
  }

  HostExecutor& executor_;
  ReferenceSolver& solver_;
  const Rubric& rubric_;
  Record& record_;
  Simulator simulator_;
  std::map<std::string, Simulation> simulations_;
  std::vector<Cause> flaws_;
};

}  // namespace

std::vector<Cause> look_for_hazards(HostExecutor& executor, ReferenceSolver& solver,
                                    const Rubric& rubric, Record& record) {
  return HostSimulation(executor, solver, rubric, record).run();
}

}  // namespace sgemm::grader
