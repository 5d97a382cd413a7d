#include "harness/cluster/shard_note.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/json.h"
#include "base/strings.h"
#include "harness/worker/plain_json.h"

namespace sgemm {

// The shard is stored beside these, as "shard" and "of".
SGEMM_JSON_FIELDS(ShardNote, command, done, has_gaps, words, working_folder, identity, has_oclgrind,
                  device)

namespace {

namespace fs = std::filesystem;

std::string title_of(const ShardNote& note) {
  return formatted("shard {}/{} in {}", note.shard.number, note.shard.count,
                   quote(note.folder.string()));
}

// Why the note does not match `usual`, or "".
std::string mismatch(const ShardNote& note, const ShardNote& usual) {
  if (note.command != usual.command)
    return formatted("was made by `sgemm {}`, and not by `sgemm {}`", one_line(note.command),
                     one_line(usual.command));
  if (note.shard.count != usual.shard.count)
    return formatted("is one of {} shards, and not of {}", note.shard.count, usual.shard.count);
  if (const std::string what = difference(note.identity, usual.identity); !what.empty())
    return formatted("is from another {} than {}", one_line(what), title_of(usual));
  if (!are_alike(note.device, usual.device))
    return formatted(
        "ran on {} with driver {}, and not on {} with {}; their times cannot be compared",
        quote(note.device.name), one_line(note.device.driver), quote(usual.device.name),
        one_line(usual.device.driver));
  if (note.has_oclgrind != usual.has_oclgrind)
    return formatted("was checked {} Oclgrind, unlike the others",
                     note.has_oclgrind ? "with" : "without");
  return "";
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  const Shard shard{parse_integer(parts.front()).value_or(0),
                    parse_integer(parts.back()).value_or(0)};
  if (parts.size() != 2 || shard.number < 1 || shard.number > shard.count ||
      shard.count > kMostShards)
    throw InputError(
        formatted("--shard takes I/N, with I from 1 to N and N up to {}, as in --shard 2/8, not {}",
                  kMostShards, quote(text)));
  return shard;
}

fs::path shard_folder(const fs::path& out, const Shard& shard, const std::string& stage) {
  return out / "shards" /
         formatted("{}{}{}-of-{}", stage, stage.empty() ? "" : "-", shard.number, shard.count);
}

void write_note(const ShardNote& note) {
  Json keys = note;
  keys.update({{"shard", note.shard.number}, {"of", note.shard.count}});
  create_folder(note.folder);
  write_file(note.folder / kNoteFile, {json_document(keys)});
}

std::optional<ShardNote> read_note(const fs::path& folder) {
  const fs::path path = folder / kNoteFile;
  if (!path_exists(path)) return std::nullopt;
  ShardNote note{.folder = folder};
  const auto read = [&](const Json& json) {
    json.get_to(note);
    note.shard = parse_shard(json.at("shard").dump() + "/" + json.at("of").dump());
  };
  read_json_document(read_file(path, 16 * kMebibyte), quote(path.string()), "damaged",
                     "remove it, and run that shard again", read);
  return note;
}

std::vector<ShardNote> find_notes(const fs::path& folder) {
  if (auto own = read_note(folder)) return {*own};
  std::vector<ShardNote> notes;
  std::error_code ignored;
  for (const fs::path& place : {folder / "shards", folder}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(place, ignored)) {
      const bool is_stage = std::isdigit(uint8_t(entry.path().filename().native()[0])) == 0;
      if (auto note = is_stage ? std::nullopt : read_note(entry.path()))
        notes.push_back(std::move(*note));
    }
  }
  if (notes.empty())
    throw InputError(quote(folder.string()) +
                     " holds no shard; give the --out of a command that was run with --shard");
  std::ranges::sort(notes, {}, [](const ShardNote& note) {
    return std::pair(note.shard.count, note.shard.number);
  });
  return notes;
}

std::string difference(const Identity& a, const Identity& b) {
  const auto [own, other] = std::ranges::mismatch(a, b);
  return own != a.end() ? own->first : other != b.end() ? other->first : "";
}

const ShardNote& most_usual(const std::vector<ShardNote>& notes) {
  return *std::ranges::max_element(notes, {}, [&](const ShardNote& note) {
    return std::ranges::count_if(notes, [&](const ShardNote& other) {
      return are_alike(other.device, note.device) && other.has_oclgrind == note.has_oclgrind &&
             other.identity == note.identity;
    });
  });
}

void require_whole_set(const std::vector<ShardNote>& notes) {
  const ShardNote& usual = most_usual(notes);
  std::vector<std::string> faults;
  std::map<int64_t, const ShardNote*> found;
  for (const ShardNote& note : notes) {
    std::string fault = mismatch(note, usual);
    const auto [first, is_new] = note.shard.count == usual.shard.count
                                     ? found.emplace(note.shard.number, &note)
                                     : std::pair(found.end(), true);
    if (fault.empty() && !is_new)
      fault = "is a duplicate of the one in " + quote(first->second->folder.string());
    if (fault.empty() && !note.done) fault = "is unfinished";
    if (!fault.empty()) faults.push_back(formatted("{} {}", title_of(note), fault));
  }
  for (int64_t number = 1; number <= usual.shard.count; number++) {
    if (!found.contains(number))
      faults.push_back(formatted("shard {}/{} is missing", number, usual.shard.count));
  }
  if (faults.empty()) return;
  throw InputError(
      formatted("the shards cannot be merged. Run the ones below again, which repeats no finished "
                "work, or remove those that do not belong:\n  {}",
                join(faults, "\n  ")));
}

}  // namespace sgemm
