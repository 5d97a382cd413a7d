#include "study/study_records.h"

#include <array>
#include <ctime>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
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
void require_own_fault(Status status) {
  if (status == Status::ok) return;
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
  for (Journal* journal : {whole_ ? &*whole_ : nullptr, &journal_}) {
    for (Record& record : journal != nullptr ? journal->read_new() : std::vector<Record>{}) {
      if (auto* evaluation = std::get_if<Evaluation>(&record))
        evaluation->resumed = counts_as_resumed;
      if (auto* original = std::get_if<Original>(&record))
        original->evaluation.resumed = counts_as_resumed;
      keep(std::move(record));
    }
  }
  since_last_record_ = {};
}

void StudyRecords::add(Original original) {
  original.evaluation.parameters = undefined_values_;
  stamp(original.evaluation);
  journal_.append(original);
  keep(std::move(original));
}

void StudyRecords::add(Evaluation evaluation) {
  stamp(evaluation);
  journal_.append(evaluation);
  keep(std::move(evaluation));
}

void StudyRecords::add(Final final) {
  for (const Finalist& row : final.rows) require_own_fault(row.status);
  journal_.append(final);
  keep(std::move(final));
}

void StudyRecords::stamp(Evaluation& evaluation) {
  require_own_fault(evaluation.status);
  evaluation.seconds = std::exchange(since_last_record_, {}).seconds();
  evaluation.timestamp = utc_now();
}

void StudyRecords::keep(Record record) {
  if (auto* original = std::get_if<Original>(&record)) {
    if (original->evaluation.parameters != undefined_values_) {
      keep(std::move(original->evaluation));
    } else if (!original_) {
      original_ = std::move(*original);
    }
  } else if (auto* evaluation = std::get_if<Evaluation>(&record)) {
    if (evaluated_.insert(evaluation->parameters).second)
      evaluations_.push_back(std::move(*evaluation));
  } else {
    finals_.push_back(std::get<Final>(std::move(record)));
  }
}

}  // namespace sgemm
