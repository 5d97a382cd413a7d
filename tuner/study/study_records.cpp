#include "study/study_records.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/journal/outcome_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Evaluation, parameters, outcome, failed_at_edges, seconds, timestamp)
SGEMM_JSON_FIELDS(Coverage, right, wrong)
SGEMM_JSON_FIELDS(Original, evaluation, coverage, local_is_free)
SGEMM_JSON_FIELDS(Finalist, parameters, is_original, may_win, outcome)
SGEMM_JSON_FIELDS(Final, rows, clblast_ms, winners_coverage, checker_version, had_oclgrind,
                  unchecked)

namespace {

namespace fs = std::filesystem;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T+00:00", gmtime_r(&now, &parts));
  return text.data();
}

// A compiler with no room for its files fails on a good kernel, and the journal would hold that
// against the kernel for good.
void require_own_fault(const Outcome& outcome) {
  if (outcome.ok()) return;
  constexpr uintmax_t kEnoughBytes = 4 * kMebibyte;
  const std::string temporary = environment_variable("TMPDIR");
  for (const fs::path& folder :
       {fs::path(environment_variable("POCL_CACHE_DIR")), cache_directory().parent_path(),
        fs::path(temporary.empty() ? "/tmp" : temporary)}) {
    std::error_code unknown;
    if (fs::space(folder, unknown).available >= kEnoughBytes || unknown) continue;
    throw MachineError(
        formatted("the disk of {}, where compilers keep their files, is full; once there is room, "
                  "the same command goes on",
                  quote(folder.string())));
  }
}

}  // namespace

void StudyRecords::catch_up(bool counts_as_resumed) {
  const auto take = [&](const Json& record) { read(record, counts_as_resumed); };
  if (whole_) whole_->read_new(take);
  journal_.read_new(take);
  since_last_record_ = {};
}

void StudyRecords::read(const Json& record, bool resumed) {
  if (record.at("key") != key_) return;
  // A failure that says more of the run than of the kernel is worth another try.
  const auto stands = [&](const Outcome& outcome) {
    if (outcome.ok() && !(outcome.median_ms() > 0)) throw InputError("it has no time");
    return outcome.cause != Cause::outside_kill &&
           (outcome.cause != Cause::timeout || record.at("timeout") == Json(timeout_));
  };
  const auto accepts = [&](Evaluation& evaluation) {
    evaluation.resumed = resumed;
    if (!stands(evaluation.outcome)) return false;
    evaluation.launch();  // so that a damaged one shows here
    return true;
  };
  const std::string kind = record.at("kind");
  if (kind == "final") {
    const Final final = record.at(kind);
    if (std::ranges::all_of(final.rows, stands, &Finalist::outcome)) finals_.push_back(final);
  } else if (kind == "original") {
    if (Original original = record.at(kind); accepts(original.evaluation))
      keep(std::move(original));
  } else if (Evaluation evaluation = record.at(kind); accepts(evaluation)) {
    keep(std::move(evaluation));
  }
}

void StudyRecords::append(const std::string& kind, const Json& value) {
  journal_.append(kind, key_, {{kind, value}, {"timeout", timeout_}});
}

void StudyRecords::add(Original original) {
  original.evaluation.parameters = undefined_values_;
  stamp(original.evaluation);
  append("original", original);
  keep(std::move(original));
}

void StudyRecords::add(Evaluation evaluation) {
  stamp(evaluation);
  append("evaluation", evaluation);
  keep(std::move(evaluation));
}

void StudyRecords::add(Final final) {
  for (const Finalist& row : final.rows) require_own_fault(row.outcome);
  append("final", final);
  finals_.push_back(std::move(final));
}

void StudyRecords::stamp(Evaluation& evaluation) {
  require_own_fault(evaluation.outcome);
  evaluation.seconds = std::exchange(since_last_record_, {}).seconds();
  evaluation.timestamp = utc_now();
}

void StudyRecords::keep(Original original) {
  if (original.evaluation.parameters != undefined_values_) {
    keep(std::move(original.evaluation));
  } else if (!original_) {
    original_ = std::move(original);
  }
}

void StudyRecords::keep(Evaluation evaluation) {
  if (evaluated_.insert(evaluation.parameters).second)
    evaluations_.push_back(std::move(evaluation));
}

}  // namespace sgemm
