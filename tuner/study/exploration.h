#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "harness/trial/candidates.h"
#include "harness/trial/device_queue.h"
#include "study/evaluator.h"
#include "study/result.h"
#include "study/study_options.h"
#include "study/study_records.h"
#include "target/screen.h"

namespace sgemm {

// The middle part of a study: evaluates what the search proposes until the budget is spent.
class Exploration {
 public:
  // All the arguments must outlive it.
  Exploration(const TuningTarget& target, const Original& original, const StudyOptions& options,
              const DeviceInfo& device, Progress& progress);

  // On one device. Other threads may call it for others, and it ends early once `failed` is true.
  void run(StudyRecords& records, const Settings& settings, const std::atomic<bool>& failed);

  void absorb_new(const StudyRecords& records);
  // Up to that many, within the budget. None is given twice.
  std::vector<Variables> next_batch(size_t size);
  // At most.
  int64_t configurations() const {
    return space_.listing() != nullptr ? std::ssize(*space_.listing()) : INT64_MAX;
  }

  // With no final and no winner yet.
  TuningResult result();
  const LaunchRule& launch_rule() const { return rule_; }

 private:
  void absorb(const Evaluation& evaluation);
  bool owns(const Point& point) const;
  std::vector<Variables> next_listed(size_t size);
  bool passes_screen(const Point& point);
  void screen_small_space();
  bool has_budget(size_t under_way) const;
  std::optional<Point> next_point(bool batch_is_empty);
  Candidate candidate_for(const Variables& parameters) const;
  std::string standing() const;

  const TuningTarget& target_;
  const Original& original_;
  const StudyOptions& options_;
  const DeviceInfo& device_;
  Progress& progress_;

  Space space_;
  LaunchRule rule_;
  Screen screen_;
  std::unique_ptr<Search> search_;

  std::vector<Evaluation> evaluations_;
  std::set<Point> evaluated_;
  std::set<Point> doubtful_;
  std::map<Point, std::string> dropped_;
  std::mutex mutex_;
  size_t under_way_ = 0;  // on all the devices
  size_t next_listed_ = 0;
  size_t absorbed_ = 0;  // of the records's evaluations
  double spent_seconds_ = 0;
  std::optional<Best> best_;
  HostClock since_news_;
};

}  // namespace sgemm
