#include "check/host_code/host_hazards.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "check/hazards.h"
#include "harness/trial/check.h"

namespace sgemm::grader {
namespace {

// Only two work-groups are simulated, so M and N cost little. K costs in proportion.
constexpr int64_t kWidestTile = 256;
constexpr std::array<int64_t, 2> kDepths = {32, 128};

int64_t with_same_edge(int64_t size, int64_t side) { return std::min(size, side + size % side); }

Shape with_same_edges(const Shape& shape, int64_t depth) {
  return {with_same_edge(shape.m, kWidestTile), with_same_edge(shape.n, kWidestTile),
          shape.k % depth == 0 ? std::min(shape.k, 2 * depth) : with_same_edge(shape.k, depth)};
}

// From the cheapest on.
std::vector<Shape> samples_like(const Shape& shape) {
  std::vector<Shape> samples;
  samples.reserve(2 * kDepths.size());
  for (const int64_t depth : kDepths) samples.push_back(with_same_edges(shape, depth));
  for (const int64_t depth : kDepths)
    samples.push_back({shape.m, shape.n, with_same_edges(shape, depth).k});
  return samples;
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

  std::vector<Cause> run(const std::vector<Outcome>& failures) {
    std::vector<Outcome*> failing;
    for (Outcome& shape : record_.shapes) {
      // Oclgrind would refuse a launch as the driver did.
      if (!shape.values_right && shape.misbehaved() && shape.cause != Cause::ignored_launch &&
          std::ranges::count(failures, shape.shape, &Outcome::shape) > 0)
        failing.push_back(&shape);
    }
    const Shape regular{kWidestTile, 2 * kWidestTile, 2 * kWidestTile};
    const bool is_ever_right =
        record_.multiple > 1 || std::ranges::any_of(record_.shapes, &Outcome::values_right);
    const std::optional<Simulation> everywhere =
        is_ever_right ? simulate(regular, std::nullopt) : std::nullopt;
    if (everywhere && !everywhere->findings.empty()) {
      for (Outcome& shape : record_.shapes) {
        if (shape.values_right) blame_host(shape, *everywhere);
      }
      blame_all(record_, *everywhere);
    } else {
      clear_right_shapes();  // their points are at stake, so they have the first claim on the
                             // budget
    }
    explain_failing_shapes(failing);
    return flaws_;
  }

 private:
  void clear_right_shapes() {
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
  }

  // These have lost their points, so what goes unchecked on them needs no review.
  void explain_failing_shapes(const std::vector<Outcome*>& shapes) {
    std::map<std::string, std::vector<std::string>> skipped;  // by the reason
    std::set<std::vector<int64_t>> cleared;
    std::vector<std::string> alike;
    bool has_line = false;
    for (Outcome* shape : shapes) {
      const std::string name = to_string(shape->shape);
      if (cleared.contains(shape->launch.local)) continue;
      if (has_line && shape->status() == Status::unsafe) {
        alike.push_back(name);
        continue;
      }
      const std::optional<Shape> sample = failing_sample(*shape);
      if (!sample) {
        skipped["no smaller shape fails in the same way"].push_back(name);
        continue;
      }
      Simulation simulation = simulate_sample(*sample);
      if (!std::exchange(simulation.gap, "").empty()) {
        skipped["it cannot run this code, or its budget is spent"].push_back(name);
        continue;
      }
      note_simulation(simulation, flaws_, record_);
      *shape = simulation.amended(*shape);
      has_line |= !simulation.findings.empty();
      if (simulation.findings.empty() && ragged_sides(*shape) == 3)
        cleared.insert(shape->launch.local);
    }
    for (const auto& [reason, names] : skipped)
      record_.unchecked.push_back(formatted("Which line fails on {}: Oclgrind was not used, as {}",
                                            join(names, ", "), reason));
    if (!alike.empty())
      record_.notes.push_back(
          formatted("Oclgrind did not simulate {}, as it had already found a faulty line.",
                    join(alike, ", ")));
  }

  // It must fail as the shape does, and in the same work-groups if those are known.
  std::optional<Shape> failing_sample(const Outcome& failure) {
    const Shape& shape = failure.shape;
    std::vector<Shape> samples = samples_like(shape);
    // Less than a tile of K could make it fail for a reason that the shape does not have.
    for (Shape& sample : samples) sample.k = shape.k % kDepths[1] == 0 ? kDepths[1] : sample.k;
    if (record_.multiple > 1)
      samples.insert(samples.begin(),
                     {with_same_edge(shape.m, tile()), with_same_edge(shape.n, tile()),
                      with_same_edge(shape.k, tile())});
    for (const Shape& sample : samples) {
      if (sample == shape) return sample;
      const Outcome& outcome = outcome_on(sample);
      if (outcome.status() == Status::timeout) break;
      // A crash may need a stray access to go far, and one on a GPU may show only as a wrong value.
      const bool is_alike = outcome.status() == failure.status() ||
                            (outcome.misbehaved() && failure.status() != Status::wrong);
      if (is_alike &&
          (failure.launch.local.empty() || failure.launch.local == outcome.launch.local))
        return sample;
    }
    return std::nullopt;
  }

  // For code that is right only on multiples.
  int64_t tile() const { return round_up(16, record_.multiple); }

  // A race between work-groups at an edge shows only if all of them run.
  bool is_small(const Shape& sample) const {
    constexpr int64_t kLittleWork = 65536;
    return record_.multiple > 1 &&
           round_up(sample.m, tile()) * round_up(sample.n, tile()) * round_up(sample.k, tile()) <=
               kLittleWork;
  }

  const Outcome& outcome_on(const Shape& sample) {
    const auto [known, is_new] = outcomes_.try_emplace(to_string(sample));
    if (is_new)
      known->second = check_integers(executor_, executor_.trial(unseen_inputs(sample)), solver_);
    return known->second;
  }

  // A sample on which the code is wrong is one that it was not written for, and tells nothing. One
  // that it launches in other work-groups takes another path.
  std::optional<Simulation> simulate(const Shape& shape,
                                     const std::optional<std::vector<int64_t>>& local) {
    for (const Shape& sample : samples_like(shape)) {
      const Outcome& outcome = outcome_on(sample);
      if (!outcome.values_right || local.value_or(outcome.launch.local) != outcome.launch.local)
        continue;
      const Simulation& simulation = simulate_sample(sample);
      note_simulation(simulation, flaws_, record_);
      return simulation;
    }
    return std::nullopt;
  }

  const Simulation& simulate_sample(const Shape& sample) {
    const auto [known, is_new] = simulations_.try_emplace(to_string(sample));
    if (!is_new) return known->second;
    // Its tile does not show, so the work is that of two usual ones.
    constexpr double kUsualElements = 2 * 64 * 64;
    const Simulator::Job job{
        .sample = sample,
        .work = std::min(kUsualElements, double(sample.elements(kC))) * double(sample.k),
        .runs_all_groups = is_small(sample),
        .finds_uninitialised = false,
        .launch = [&](const Settings& sandbox) {
          run_once(executor_.code(), rubric_, sandbox, sample);
        }};
    const std::optional<Simulation> refusal = simulator_.reserve(job);
    return known->second = refusal ? *refusal : simulator_.run(job);
  }

  HostExecutor& executor_;
  ReferenceSolver& solver_;
  const Rubric& rubric_;
  Record& record_;
  Simulator simulator_;
  std::map<std::string, Outcome> outcomes_;
  std::map<std::string, Simulation> simulations_;
  std::vector<Cause> flaws_;
};

}  // namespace

std::vector<Cause> look_for_hazards(HostExecutor& executor, ReferenceSolver& solver,
                                    const Rubric& rubric, const std::vector<Outcome>& failures,
                                    Record& record) {
  return HostSimulation(executor, solver, rubric, record).run(failures);
}

}  // namespace sgemm::grader
