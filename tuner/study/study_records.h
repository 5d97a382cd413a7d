#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/clock.h"
#include "harness/journal/journal.h"
#include "study/records.h"

namespace sgemm {

// A study's records: those that a journal has under its key, and its own, which it journals as they
// come.
class StudyRecords {
 public:
  // It only reads `whole`. `timeout` is the user's limit, if any: a timeout under another one is
  // not an outcome to keep. `undefined_values` are what the original takes for parameters that its
  // file does not define. An earlier original with other values is just another configuration.
  StudyRecords(Journal journal, std::optional<Journal> whole, std::string key,
               std::optional<double> timeout = {}, Variables undefined_values = {})
      : journal_(std::move(journal)),
        whole_(std::move(whole)),
        key_(std::move(key)),
        timeout_(timeout),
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
  void append(const std::string& kind, const Json& value);
  void read(const Json& record, bool resumed);
  void keep(Original original);
  void keep(Evaluation evaluation);

  Journal journal_;
  std::optional<Journal> whole_;
  std::string key_;
  std::optional<double> timeout_;
  Variables undefined_values_;
  HostClock since_last_record_;
  std::optional<Original> original_;
  std::vector<Evaluation> evaluations_;
  std::set<Variables> evaluated_;
  std::vector<Final> finals_;
};

}  // namespace sgemm
