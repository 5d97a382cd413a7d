#include "harness/journal/record_folder.h"

#include <chrono>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/journal/format_1.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

fs::path journal_in(const fs::path& folder) {
  create_folder(folder);
  require_own_journal(folder / kJournalFile);
  return folder / kJournalFile;
}

int64_t microseconds_of(std::chrono::system_clock::time_point time) {
  return time.time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace

RecordFolder::RecordFolder(const fs::path& folder, Progress& progress, const fs::path& whole)
    : progress_(progress),
      journal_(journal_in(folder), whole.empty() ? Journal::Use::shared : Journal::Use::own) {
  if (!whole.empty()) index_folder(whole, index_);
  index_folder(folder, index_);
}

void RecordFolder::index_folder(const fs::path& folder, Index& index) const {
  const auto keep = [&](const std::string& key, const Json& record) {
    const std::string kind = record.at("kind");
    const Latest latest{kind, record.value("time_us", int64_t{0}), json_text(record.at(kind), -1)};
    if (latest.time_us >= index[key].time_us) index[key] = latest;
  };
  int64_t damaged = 0;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    if (path.extension() != ".json") continue;
    try {
      Json record = from_record_file_1(Json::parse(read_file(path, INT64_MAX)));
      if (record.is_null()) continue;
      record["time_us"] =
          microseconds_of(fs::file_time_type::clock::to_sys(entry.last_write_time()));
      keep(path.stem(), record);
    } catch (const std::exception&) {
      damaged++;
    }
  }
  Journal journal(folder / kJournalFile, Journal::Use::read_only);
  journal.read_new([&](const Json& record) { keep(record.at("key"), record); });
  if (damaged += journal.damaged_lines(); damaged > 0)
    progress_.announce(formatted("warning: {} has {}; any work that is missing is done again",
                                 quote(folder.string()), counted(damaged, "damaged record")));
}

void RecordFolder::read(const std::string& key,
                        const std::function<void(const Json&)>& take) const {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(key);
  try {
    if (found != index_.end()) take(Json::parse(found->second.value));
  } catch (const std::exception&) {
    progress_.announce(
        formatted("warning: the record {} is damaged, so its work is done again", quote(key)));
  }
}

void RecordFolder::add(const std::string& key, const Latest& latest) {
  journal_.append(latest.kind, key,
                  {{latest.kind, Json::parse(latest.value)}, {"time_us", latest.time_us}});
  index_[key] = latest;
}

void RecordFolder::save(const std::string& kind, const std::string& key, const Json& value) {
  const std::lock_guard lock(mutex_);
  // The machine that made the earlier record may have had a faster clock.
  const int64_t earlier = index_.contains(key) ? index_[key].time_us : 0;
  add(key, {kind, std::max(microseconds_of(std::chrono::system_clock::now()), earlier + 1),
            json_text(value, -1)});
}

std::set<std::string> RecordFolder::gather(const fs::path& other) {
  Index theirs;
  index_folder(other, theirs);
  std::set<std::string> keys;
  for (const auto& [key, latest] : theirs) {
    if (index_.contains(key) && index_[key].time_us >= latest.time_us) continue;
    add(key, latest);
    keys.insert(key);
  }
  return keys;
}

}  // namespace sgemm
