#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/clock.h"
#include "study/journal.h"

namespace sgemm {

// A study's records: those of the journal, and its own, which it journals as they come.
class StudyRecords {
 public:
  // `undefined_values` are what the original takes for parameters that its file does not define.
  // An earlier original with other values is just another configuration.
  // It only reads `whole`.
  StudyRecords(Journal journal, std::optional<Journal> whole, Variables undefined_values)
      : journal_(std::move(journal)),
        whole_(std::move(whole)),
        undefined_values_(std::move(undefined_values)) {}

  // Takes in what earlier runs and other tuners have added, and starts the clock for the next
  // record.
  void catch_up(bool counts_as_resumed = true);

  // Each stamps the record with the time, and returns when it is on the disk.
  void add(Original original);
  void add(Evaluation evaluation);
  void add(Final final);

  const std::optional<Original>& original() const { return original_; }
  // In order, and each configuration once.
  const std::vector<Evaluation>& evaluations() const { return evaluations_; }
  const std::vector<Final>& finals() const { return finals_; }
  int64_t damaged_lines() const { return journal_.damaged_lines(); }

 private:
  void stamp(Evaluation& evaluation);
  void keep(Record record);

  Journal journal_;
  std::optional<Journal> whole_;
  Variables undefined_values_;
  HostClock since_last_record_;
  std::optional<Original> original_;
  std::vector<Evaluation> evaluations_;
  std::set<Variables> evaluated_;
  std::vector<Final> finals_;
};

}  // namespace sgemm
