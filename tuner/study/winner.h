#pragma once

#include "harness/trial/device_queue.h"
#include "study/result.h"
#include "study/study_options.h"
#include "study/study_records.h"
#include "target/target.h"

namespace sgemm {

// The last part of a study: takes a final from the journal, or holds one if there are `settings`
// for that. Fills in the result's `final` and `best`, and changes the status of any configuration
// that failed there.
void choose_winner(const TuningTarget& target, const StudyOptions& options,
                   const Settings* settings, StudyRecords& records, Progress& progress,
                   TuningResult& result);

// The same from the finals that shards have held, each of its own best.
void choose_among_finals(const std::vector<Final>& finals, TuningResult& result);

}  // namespace sgemm
