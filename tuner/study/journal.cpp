#include "study/journal.h"

#include <fcntl.h>

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/error.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/linux/process.h"

namespace sgemm {
namespace {

constexpr int kJournalFormat = 1;

using Line = nlohmann::json;

// What to write first, so that a torn last line does not spoil the next.
std::string_view end_for_torn_line(const Descriptor& file) {
  const int64_t size = lseek(file.get(), 0, SEEK_END);
  char last = '\n';
  return size > 0 && pread(file.get(), &last, 1, size - 1) == 1 && last != '\n' ? "\n" : "";
}

Line nullable(std::optional<double> value) { return value ? Line(*value) : Line(); }

std::optional<double> read_nullable(const Line& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

Line write_shapes(const std::vector<Shape>& shapes) {
  Line list = Line::array();
  for (const Shape& shape : shapes) list.push_back({shape.m, shape.n, shape.k});
  return list;
}

std::vector<Shape> read_shapes(const Line& list) {
  std::vector<Shape> shapes;
  for (const Line& sizes : list) shapes.push_back({sizes.at(0), sizes.at(1), sizes.at(2)});
  return shapes;
}

Line write(const Coverage& coverage) {
  return {{"right", write_shapes(coverage.right)}, {"wrong", write_shapes(coverage.wrong)}};
}

Coverage read_coverage(const Line& line) {
  return {read_shapes(line.at("right")), read_shapes(line.at("wrong"))};
}

Line write(const Evaluation& evaluation) {
  return {{"kind", "evaluation"},
          {"params", evaluation.parameters},
          {"status", to_string(evaluation.status)},
          {"message", evaluation.message},
          {"failed_at_edges", evaluation.failed_at_edges},
          {"times_ms", evaluation.times_ms},
          {"manifest", format_manifest(evaluation.launch)},
          {"seconds", evaluation.seconds},
          {"timestamp", evaluation.timestamp}};
}

Evaluation read_evaluation(const Line& line) {
  Evaluation evaluation{line.at("params").get<Variables>(),
                        parse_status(line.at("status").get<std::string>()),
                        line.at("message"),
                        line.at("failed_at_edges"),
                        line.at("times_ms").get<std::vector<double>>(),
                        parse_manifest(line.at("manifest").get<std::string>(), "manifest"),
                        line.at("seconds"),
                        line.at("timestamp"),
                        true};
  if (evaluation.status == Status::ok &&
      (evaluation.times_ms.empty() || evaluation.median_ms() <= 0))
    throw InputError("it has no time");
  return evaluation;
}

Line write(const Original& original) {
  Line line = write(original.evaluation);
  line["kind"] = "original";
  line["shapes"] = write(original.coverage);
  line["local_is_free"] = original.local_is_free;
  return line;
}

Line write(const Final& final) {
  Line rows = Line::array();
  for (const Finalist& row : final.rows) {
    rows.push_back({{"params", row.parameters},
                    {"is_original", row.is_original},
                    {"may_win", row.may_win},
                    {"status", to_string(row.status)},
                    {"message", row.message},
                    {"median_ms", nullable(row.median_ms)},
                    {"uncertainty", nullable(row.uncertainty)}});
  }
  Line line = {{"kind", "final"},
               {"rows", rows},
               {"clblast_ms", nullable(final.clblast_ms)},
               {"shapes", write(final.winners_coverage)}};
  if (final.checker_version > 1)
    line["checker"] = {{"version", final.checker_version},
                       {"had_oclgrind", final.had_oclgrind},
                       {"unchecked", final.unchecked}};
  return line;
}

Final read_final(const Line& line) {
  Final final{{}, read_nullable(line.at("clblast_ms")), read_coverage(line.at("shapes"))};
  if (line.contains("checker")) {
    const Line& checker = line.at("checker");
    checker.at("version").get_to(final.checker_version);
    checker.at("had_oclgrind").get_to(final.had_oclgrind);
    checker.at("unchecked").get_to(final.unchecked);
  }
  for (const Line& row : line.at("rows")) {
    final.rows.push_back({row.at("params").get<Variables>(), row.at("is_original"),
                          row.at("may_win"), parse_status(row.at("status").get<std::string>()),
                          row.at("message"), read_nullable(row.at("median_ms")),
                          read_nullable(row.at("uncertainty"))});
  }
  return final;
}

// A failure that says more of the run than of the kernel is worth another try.
bool is_inconclusive(const Line& line, bool under_another_limit) {
  bool inconclusive = (under_another_limit && line.value("status", "") == "timeout") ||
                      contains(line.value("message", ""), "was killed by SIGKILL");
  for (const Line& row : line.value("rows", Line::array()))
    inconclusive |= is_inconclusive(row, under_another_limit);
  return inconclusive;
}

}  // namespace

Journal::Journal(std::filesystem::path path, std::string study, std::optional<double> timeout,
                 Use use)
    : path_(std::move(path)),
      study_(std::move(study)),
      timeout_(timeout),
      file_(open(path_.c_str(),
                 (use == Use::read_only ? O_RDONLY : O_RDWR | O_CREAT | O_APPEND) | O_CLOEXEC,
                 0666)),
      lock_file_(use == Use::shared && file_ ? fcntl(file_.get(), F_DUPFD_CLOEXEC, 0) : -1) {
  if (!file_ && use != Use::read_only) {
    throw MachineError(formatted("cannot open the journal {}: {}; give another folder with --out",
                                 quote(path_.string()), last_system_error()));
  }
}

std::vector<Record> Journal::read_new() {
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
  std::vector<Record> records;
  for (const std::string& line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    if (auto record = parse(line)) records.push_back(std::move(*record));
  }
  return records;
}

std::optional<Record> Journal::parse(std::string_view text) {
  const Line line = Line::parse(text, nullptr, false);
  if (line.contains("format") && line["format"].is_number() && line["format"] > kJournalFormat) {
    throw InputError(formatted(
        "the journal {} is of a later format than {}; use a newer sgemm, or another --out",
        quote(path_.string()), kJournalFormat));
  }
  try {
    if (line.at("study") != study_) return std::nullopt;
    if (is_inconclusive(line, read_nullable(line.at("timeout")) != timeout_)) return std::nullopt;
    if (line.at("kind") == "final") return read_final(line);
    if (line.at("kind") == "evaluation") return read_evaluation(line);
    return Original{read_evaluation(line), read_coverage(line.at("shapes")),
                    line.at("local_is_free")};
  } catch (const Line::exception&) {
    damaged_lines_++;
  } catch (const InputError&) {
    damaged_lines_++;
  }
  return std::nullopt;
}

void Journal::append(const Record& record) {
  Line line = std::visit([](const auto& body) { return write(body); }, record);
  line["format"] = kJournalFormat;
  line["study"] = study_;
  line["timeout"] = nullable(timeout_);
  const std::string text = line.dump(-1, ' ', true, Line::error_handler_t::replace) + "\n";

  const FileLock lock(lock_file_);
  const int64_t size = lseek(file_.get(), 0, SEEK_END);
  if (write_all(file_, {end_for_torn_line(file_), text}) && fdatasync(file_.get()) == 0) return;
  const std::string reason = last_system_error();
  std::error_code ignored;
  std::filesystem::resize_file(path_, size, ignored);
  throw MachineError(
      formatted("cannot write to the journal {}: {}; once there is room, the same command goes on",
                quote(path_.string()), reason));
}

void require_own_journal(const std::filesystem::path& journal) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(journal, ignored)) return;
  const std::string text = read_file(journal, INT64_MAX);
  const bool is_torn = !contains(text, "\n") && (text.empty() || text[0] == '{' || text[0] == '\0');
  if (!is_torn && !contains(text, R"("study":)"))
    throw InputError(quote(journal.string()) +
                     " is not a journal of sgemm's; move it away, or name another --out");
}

void gather_into_journal(const std::filesystem::path& journal,
                         const std::vector<std::filesystem::path>& others) {
  const Descriptor file(open(journal.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const FileLock lock(file);
  std::unordered_set<size_t> known;
  const auto new_lines = [&](const std::filesystem::path& path) {
    std::string lines;
    std::ifstream text(path);
    for (std::string line; std::getline(text, line) && !text.eof();) {
      if (known.insert(std::hash<std::string>()(line)).second && path != journal)
        lines.append(line).append("\n");
    }
    return lines;
  };
  new_lines(journal);
  for (const std::filesystem::path& other : others) {
    const std::string lines = new_lines(other);
    if (!lines.empty() &&
        !(write_all(file, {end_for_torn_line(file), lines}) && fdatasync(file.get()) == 0))
      throw MachineError(formatted("cannot write to the journal {}: {}", quote(journal.string()),
                                   last_system_error()));
  }
}

}  // namespace sgemm
