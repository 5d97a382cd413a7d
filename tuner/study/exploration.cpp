#include "study/exploration.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

Exploration::Exploration(const TuningTarget& target, const Original& original,
                         const StudyOptions& options, const DeviceInfo& device, Progress& progress)
    : target_(target),
      original_(original),
      options_(options),
      device_(device),
      progress_(progress),
      space_(target.space()),
      rule_(target.axes),
      screen_(target, rule_, device, options.shape,
              overlay(overlay({.entry = "sgemm"}, target.original.manifest),
                      original.evaluation.launch())
                  .entry),
      search_(make_search(options.strategy, space_, options.seed, [this](const Point& point) {
        return owns(point) && passes_screen(point);
      })) {
  const Evaluation& first = original_.evaluation;
  if (const auto point = space_.locate(first.parameters);
      point && owns(*point) && passes_screen(*point)) {
    absorb(first);
  } else {
    spent_seconds_ += first.seconds;
  }
}

void Exploration::run(StudyRecords& records, const Settings& settings,
                      const std::atomic<bool>& failed) {
  DeviceQueue queue(settings.device, progress_);
  Evaluator evaluator(settings, options_.shape, progress_);
  if (const auto ms = original_.evaluation.median_ms()) evaluator.expect(*ms);
  std::vector<Variables> batch;
  const auto hear = [&] {
    absorb_new(records);
    if (best_) evaluator.expect(best_->median_ms);
    progress_.step(standing());
  };
  const Evaluator::Listener listener{.may_go_on =
                                         [&] {
                                           const std::lock_guard lock(mutex_);
                                           return options_.listed || has_budget(0);
                                         },
                                     .evaluated =
                                         [&](size_t index, Evaluation evaluation) {
                                           const std::lock_guard lock(mutex_);
                                           evaluation.parameters = batch[index];
                                           records.add(std::move(evaluation));
                                           under_way_--;
                                           hear();
                                         }};
  do {
    queue.take_turn([&] {
      std::unique_lock lock(mutex_);
      records.catch_up();
      hear();
      // Early batches are small, since each teaches the launch rule what the next can leave out.
      const size_t size = std::clamp<size_t>(2 * evaluations_.size(), 1, options_.jobs);
      batch = options_.listed ? next_listed(size) : next_batch(size);
      under_way_ += batch.size();
      std::vector<Candidate> candidates;
      candidates.reserve(batch.size());
      for (const Variables& parameters : batch) candidates.push_back(candidate_for(parameters));
      lock.unlock();
      if (!batch.empty())
        evaluator.evaluate(candidates, required_shapes(original_, options_), listener);
    });
  } while (!batch.empty() && !failed);
}

void Exploration::absorb_new(const StudyRecords& records) {
  const int64_t before = std::ssize(evaluations_);
  bool resumed = false;
  for (; absorbed_ < records.evaluations().size(); absorbed_++) {
    resumed = records.evaluations()[absorbed_].resumed;
    absorb(records.evaluations()[absorbed_]);
  }
  if (resumed && before <= 1 && std::ssize(evaluations_) > before)
    progress_.announce(formatted("resuming from the journal, with {} done", evaluations_.size()));
}

// By its place in a space that is listed, which shares it out exactly; or else by a hash.
bool Exploration::owns(const Point& point) const {
  if (options_.shard.count == 1 || options_.listed) return true;
  if (const auto* all = space_.listing())
    return options_.shard.owns(std::ranges::lower_bound(*all, point) - all->begin());
  return options_.shard.owns(
      std::accumulate(point.begin(), point.end(), uint64_t{0},
                      [](uint64_t hash, int index) { return scramble(hash + index); }));
}

std::vector<Variables> Exploration::next_listed(size_t size) {
  std::vector<Variables> batch;
  for (; next_listed_ < options_.listed->size() && batch.size() < size; next_listed_++) {
    const Variables& parameters = (*options_.listed)[next_listed_];
    const auto point = space_.locate(parameters);
    if (options_.shard.owns(next_listed_) && point && !evaluated_.contains(*point))
      batch.push_back(parameters);
  }
  return batch;
}

// The journal may also hold configurations of another space.
void Exploration::absorb(const Evaluation& evaluation) {
  constexpr double kQuietSeconds = 30;
  const auto point = space_.locate(evaluation.parameters);
  if (!point || !owns(*point) || !screen_.breaks_no_constraint(evaluation.parameters) ||
      !evaluated_.insert(*point).second)
    return;
  const std::optional<double> ms = evaluation.median_ms();
  evaluations_.push_back(evaluation);
  search_->record(*point, ms);
  dropped_.erase(*point);
  spent_seconds_ += evaluation.seconds;
  const bool is_best = ms && (!best_ || *ms < best_->median_ms);
  if (is_best) best_ = {evaluation.parameters, *ms};
  if (ms && target_.original.manifest.global.empty())
    rule_.learn(evaluation.parameters, evaluation.launch());
  if (!evaluation.resumed && evaluations_.size() > 1 &&
      (is_best || since_news_.seconds() > kQuietSeconds)) {
    progress_.announce(standing() + (best_ ? ": " + format_variables(best_->parameters) : ""));
    since_news_ = {};
  }
}

bool Exploration::passes_screen(const Point& point) {
  const std::string reason = screen_.reason_to_drop(space_.values_at(point));
  if (reason.empty()) {
    dropped_.erase(point);
  } else {
    dropped_[point] = reason;
  }
  return reason.empty();
}

// So that the time left, and the counts in the report, take in all that will be dropped.
void Exploration::screen_small_space() {
  constexpr size_t kSmall = 500;
  if (space_.listing() == nullptr || space_.listing()->size() > kSmall) return;
  for (const Point& point : *space_.listing()) {
    if (!evaluated_.contains(point) && owns(point)) passes_screen(point);
  }
}

// However short the time, there is one configuration to report.
bool Exploration::has_budget(size_t under_way) const {
  const auto& [count, seconds] = options_.budget;
  const auto begun = int64_t(evaluations_.size() + under_way);
  return (!count || begun < options_.shard.share_of(*count)) &&
         (begun == 0 || !seconds || spent_seconds_ < kSearchShare * *seconds);
}

std::vector<Variables> Exploration::next_batch(size_t size) {
  screen_small_space();
  std::vector<Variables> batch;
  std::vector<Variables> starts = target_.starts;
  if (options_.incumbent) starts.insert(starts.begin(), *options_.incumbent);
  for (const Variables& start : starts) {
    const auto point = space_.locate(start);
    if (point && batch.size() < size && has_budget(under_way_ + batch.size()) &&
        search_->take(*point))
      batch.push_back(start);
  }
  while (batch.size() < size && has_budget(under_way_ + batch.size())) {
    const auto point = next_point(batch.empty());
    if (!point) break;
    batch.push_back(space_.values_at(*point));
  }
  return batch;
}

// A point whose work-group is likely too large, but not surely so, waits until the launch rule has
// more examples, or until nothing else is left.
std::optional<Point> Exploration::next_point(bool batch_is_empty) {
  constexpr size_t kMostDoubtful = 16;
  const auto is_likely_to_fit = [&](const Point& point) {
    return rule_.likely_items(space_.values_at(point)) <= double(device_.max_group_items);
  };
  std::erase_if(doubtful_, [&](const Point& point) {
    if (evaluated_.contains(point)) return true;
    if (passes_screen(point)) return false;
    search_->record(point, std::nullopt);
    return true;
  });
  auto waiting = std::find_if(doubtful_.begin(), doubtful_.end(), is_likely_to_fit);
  while (waiting == doubtful_.end()) {
    auto point = search_->next();
    if (!point) break;
    if (is_likely_to_fit(*point) || doubtful_.size() == kMostDoubtful) return point;
    doubtful_.insert(*point);
  }
  if (waiting == doubtful_.end() && batch_is_empty) waiting = doubtful_.begin();
  if (waiting == doubtful_.end()) return std::nullopt;
  return doubtful_.extract(waiting).value();
}

// Probes need only find the geometry, as the original has shown how the kernel is called.
Candidate Exploration::candidate_for(const Variables& parameters) const {
  Manifest reading = original_.evaluation.outcome.ok() ? original_.evaluation.launch() : Manifest{};
  // The file's other constants may change how an inferred step is launched.
  if (reading.has_steps()) reading = {.entry = reading.entry};
  reading.pad.clear();
  reading.local.clear();
  reading.global.clear();
  // A number among them is the size of a __local argument, which goes with the parameters.
  if (!std::all_of(reading.arguments.begin(), reading.arguments.end(), is_identifier))
    reading.arguments.clear();
  Candidate candidate = target_.configured(parameters, reading);
  candidate.local_hints = rule_.likely_local_sizes(parameters);
  if (candidate.local_hints.empty()) candidate.local_hints = usual_local_sizes(false);
  return candidate;
}

// "12 of 48, best 3.21 ms (1.80x), about 2 min left"
std::string Exploration::standing() const {
  const int64_t done = std::ssize(evaluations_);
  if (options_.listed) return "evaluating this task's part of the round";
  std::optional<int64_t> total = options_.budget.count;
  if (total) total = options_.shard.share_of(*total);
  if (space_.listing() != nullptr) {
    const int64_t possible = options_.shard.share_of(configurations()) - std::ssize(dropped_);
    total = std::min(possible, total.value_or(possible));
  }
  std::optional<double> left;
  if (total && done > 0) left = double(*total - done) * spent_seconds_ / double(done);
  if (const auto seconds = options_.budget.seconds)
    left = std::min(*seconds - spent_seconds_, left.value_or(*seconds));

  std::string text = total ? formatted("{} of {}", done, *total) : formatted("{} done", done);
  if (best_) text += formatted(", best {:.4g} ms", best_->median_ms);
  if (const auto original_ms = original_.evaluation.median_ms(); best_ && original_ms)
    text += formatted(" ({:.2f}x)", *original_ms / best_->median_ms);
  if (left && *left >= 1) text += formatted(", about {} left", format_seconds(std::round(*left)));
  return text;
}

TuningResult Exploration::result() {
  screen_small_space();
  TuningResult result{.kernel = target_.original.name,
                      .device = device_,
                      .shape = options_.shape,
                      .strategy = options_.strategy,
                      .seed = options_.seed,
                      .axes = target_.axes,
                      .constraints = target_.constraints,
                      .combinations = space_.combinations(),
                      .evaluations = evaluations_,
                      .original = original_};
  if (space_.listing() != nullptr) result.allowed = std::ssize(*space_.listing());
  for (const auto& entry : dropped_) result.dropped[entry.second]++;
  return result;
}

}  // namespace sgemm
