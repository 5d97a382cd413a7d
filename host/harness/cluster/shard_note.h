#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/device_info.h"
#include "harness/cluster/shard.h"

namespace sgemm {

constexpr int64_t kMostShards = 1000;  // which is also Slurm's usual limit for an array

// "2/8". Throws InputError.
Shard parse_shard(std::string_view text);

// Digests of what decides a shard's results, by the names that messages use: "rubric", "source".
using Identity = std::map<std::string, std::string>;

constexpr const char* kNoteFile = "shard.json";

// What a shard says of itself, in that file of its folder.
struct ShardNote {
  std::string command;
  std::vector<std::string> words;  // its arguments, except --shard and --out
  std::string working_folder;
  Shard shard;
  Identity identity;
  DeviceInfo device;
  bool has_oclgrind = false;
  bool done = false;
  bool has_gaps = false;         // the machine failed some work, which another run may finish
  std::filesystem::path folder;  // where it was read
};

// Within --out. A `stage` is one of the steps of a tuning on Slurm.
std::filesystem::path shard_folder(const std::filesystem::path& out, const Shard& shard,
                                   const std::string& stage = "");

void write_note(const ShardNote& note);
// Nothing if the folder has none. Throws InputError if it is damaged, or of a later format.
std::optional<ShardNote> read_note(const std::filesystem::path& folder);

// Those of a shard's own folder, or of the --out of any number. Throws InputError if there is none.
std::vector<ShardNote> find_notes(const std::filesystem::path& folder);

// The name of the first digest that differs, or "".
std::string difference(const Identity& a, const Identity& b);

// The note with the commonest kind of device.
const ShardNote& most_usual(const std::vector<ShardNote>& notes);

// Throws an InputError that lists the shards that are missing, unfinished, duplicated, or from
// other work.
void require_whole_set(const std::vector<ShardNote>& notes);

}  // namespace sgemm
