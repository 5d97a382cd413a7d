#include "harness/journal/journal.h"

#include <fcntl.h>

#include <array>
#include <fstream>
#include <unordered_set>

#include "base/file_lock.h"
#include "base/files.h"
#include "base/format_version.h"
#include "base/strings.h"
#include "harness/journal/format_1.h"

namespace sgemm {

Journal::Journal(std::filesystem::path path, Use use)
    : path_(std::move(path)),
      file_(open(path_.c_str(),
                 (use == Use::read_only ? O_RDONLY : O_RDWR | O_CREAT | O_APPEND) | O_CLOEXEC,
                 0666)),
      lock_file_(use == Use::shared && file_ ? fcntl(file_.get(), F_DUPFD_CLOEXEC, 0) : -1) {
  if (!file_ && use != Use::read_only) {
    throw MachineError(formatted("cannot open the journal {}: {}; give another folder with --out",
                                 quote(path_.string()), last_system_error()));
  }
}

void Journal::read_new(const std::function<void(const Json&)>& take) {
  const FileLock lock(lock_file_);
  std::string text;
  std::array<char, 65536> chunk{};
  for (const int64_t size = lseek(file_.get(), 0, SEEK_END); read_bytes_ < size;) {
    const ssize_t count = pread(file_.get(), chunk.data(), chunk.size(), read_bytes_);
    if (count <= 0) {
      throw MachineError(
          formatted("cannot read the journal {}: {}", quote(path_.string()), last_system_error()));
    }
    text.append(chunk.data(), count);
    read_bytes_ += count;
  }

  for (const std::string& line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    const Json record = Json::parse(line, nullptr, false);
    if (record.contains("format") && record["format"].is_number() && record["format"] > 1)
      require_known_format(record["format"], kJournalFormat,
                           "the journal " + quote(path_.string()));
    try {
      if (record.at("format") == kJournalFormat) {
        take(record);
      } else {
        take(from_tuning_line_1(record));
      }
    } catch (const Json::exception&) {
      damaged_lines_++;
    } catch (const InputError&) {
      damaged_lines_++;
    }
  }
}

// The caller holds the lock.
void Journal::append_lines(std::string_view lines) {
  const int64_t size = lseek(file_.get(), 0, SEEK_END);
  // A torn last line must not spoil the next.
  char last = '\n';
  const bool is_torn = size > 0 && pread(file_.get(), &last, 1, size - 1) == 1 && last != '\n';
  if (write_all(file_, {is_torn ? "\n" : "", lines}) && fdatasync(file_.get()) == 0) return;
  const std::string reason = last_system_error();
  std::error_code ignored;
  std::filesystem::resize_file(path_, size, ignored);
  throw MachineError(
      formatted("cannot write to the journal {}: {}; once there is room, the same command goes on",
                quote(path_.string()), reason));
}

void Journal::append(const std::string& kind, const std::string& key, const Json& fields) {
  Json record = fields;
  record.update({{"format", kJournalFormat}, {"kind", kind}, {"key", key}});
  const FileLock lock(lock_file_);
  append_lines(json_text(record, -1));
}

void Journal::gather(const std::vector<std::filesystem::path>& others) {
  const FileLock lock(lock_file_);
  std::unordered_set<size_t> known;
  const auto new_lines = [&](const std::filesystem::path& path) {
    std::string lines;
    std::ifstream text(path);
    for (std::string line; std::getline(text, line) && !text.eof();) {
      if (known.insert(std::hash<std::string>()(line)).second && path != path_)
        lines.append(line).append("\n");
    }
    return lines;
  };
  new_lines(path_);
  for (const std::filesystem::path& other : others) {
    if (const std::string lines = new_lines(other); !lines.empty()) append_lines(lines);
  }
}

void require_own_journal(const std::filesystem::path& journal) {
  if (!is_ordinary_file(journal)) return;
  const std::string text = read_file(journal, INT64_MAX);
  const bool is_torn = !contains(text, "\n") && (text.empty() || text[0] == '{' || text[0] == '\0');
  if (!is_torn && !(contains(text, R"("format":)") && contains(text, R"("kind":")")))
    throw InputError(quote(journal.string()) +
                     " is not a journal of sgemm's; move it away, or name another --out");
}

}  // namespace sgemm
