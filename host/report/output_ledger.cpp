#include "report/output_ledger.h"

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/json.h"
#include "base/strings.h"

namespace sgemm {
namespace {

constexpr const char* kLedgerFile = ".sgemm-written.json";

}  // namespace

OutputLedger::OutputLedger(std::filesystem::path folder, Recogniser recognise)
    : folder_(std::move(folder)), recognise_(std::move(recognise)) {
  const std::filesystem::path path = folder_ / kLedgerFile;
  if (!is_name_taken(path)) return;
  read_json_document(read_file(path), quote(path.string()), "damaged",
                     "remove it, and run the command again", [&](const Json& json) {
                       json.at("files").get_to(digests_);
                       json.at("worksheet").get_to(written_grades);
                     });
}

OutputLedger::State OutputLedger::state_of(const std::string& name) const {
  const std::filesystem::path path = folder_ / name;
  if (!is_name_taken(path)) return State::absent;
  if (!is_ordinary_file(path)) return State::foreign;
  const auto listed = digests_.find(name);
  if (listed != digests_.end() && listed->second.empty()) return State::unproven;
  const std::string bytes = read_file(path);
  if (listed == digests_.end()) return recognise_(name, bytes);
  return std::ranges::count(listed->second, digest({bytes})) > 0 ? State::ours : State::foreign;
}

void OutputLedger::require_own(std::vector<std::string> names) const {
  std::erase_if(names, [&](const std::string& name) { return state_of(name) != State::foreign; });
  if (names.empty()) return;
  throw InputError(formatted(
      "the results would replace {} in {}, which sgemm did not write, or which {} changed since; "
      "move {} away, or name another --out",
      one_line(join(names, ", ")), quote(folder_.string()), names.size() > 1 ? "were" : "was",
      names.size() > 1 ? "them" : "it"));
}

void OutputLedger::write(const std::vector<std::pair<std::string, std::string>>& files) {
  std::vector<const std::pair<std::string, std::string>*> changed;
  for (const auto& file : files) {
    const auto& [name, bytes] = file;
    std::vector<std::string>& known = digests_[name] = {digest({bytes})};
    const std::string now =
        is_name_taken(folder_ / name) ? digest({read_file(folder_ / name)}) : "";
    if (now == known[0]) continue;
    if (!now.empty()) known.push_back(now);
    changed.push_back(&file);
  }
  write_file(folder_ / kLedgerFile,
             {json_document({{"files", digests_}, {"worksheet", written_grades}})});
  for (const auto* file : changed) write_file(folder_ / file->first, {file->second});
}

void OutputLedger::remove(const std::string& name) {
  std::error_code ignored;
  if (state_of(name) == State::ours) std::filesystem::remove(folder_ / name, ignored);
}

std::string OutputLedger::set_aside(const std::string& name) {
  const std::filesystem::path path = name;
  std::string spare;
  for (int number = 1; spare.empty() || is_name_taken(folder_ / spare); number++) {
    spare = formatted("{}.outdated{}{}", path.stem().native(),
                      number > 1 ? formatted("-{}", number) : "", path.extension().native());
  }
  std::error_code error;
  std::filesystem::rename(folder_ / name, folder_ / spare, error);
  if (error)
    throw MachineError(
        formatted("cannot rename {}: {}", quote((folder_ / name).string()), error.message()));
  digests_.erase(name);
  return spare;
}

}  // namespace sgemm
