#include "harness/cluster/sharding.h"

#include "base/error.h"
#include "base/format.h"
#include "harness/journal/record_folder.h"

namespace sgemm {

std::filesystem::path Sharding::begin_shard(const std::filesystem::path& out, Identity identity,
                                            const DeviceInfo& device, bool has_oclgrind) {
  note_ = {.command = options_.command,
           .words = options_.words,
           .working_folder = std::filesystem::current_path(),
           .shard = shard().value(),
           .identity = std::move(identity),
           .device = device,
           .has_oclgrind = has_oclgrind,
           .folder = shard_folder(out, *shard(), stage())};
  write_note(note_);
  return note_.folder;
}

void Sharding::finish_shard(bool has_gaps) {
  note_.done = true;
  note_.has_gaps = has_gaps;
  write_note(note_);
}

void Sharding::rejoin(const std::filesystem::path& out, Progress& progress) {
  if (on_slurm()) slurm_run_.emplace(options_.command, out, options_.sbatch, progress);
}

std::vector<ShardNote> Sharding::gather(JobArray array) {
  if (options_.merged != nullptr) {
    if (const std::string what = difference(options_.merged->front().identity, array.identity);
        !what.empty())
      throw InputError(
          formatted("the {} has changed since the shards ran; run them again, which "
                    "repeats only what has changed",
                    what));
    return *options_.merged;
  }
  array.words.insert(array.words.begin(), options_.words.begin(), options_.words.end());
  std::vector<ShardNote> notes = slurm_run_.value().run(array);
  try {
    require_whole_set(notes);
  } catch (const InputError& error) {
    throw MachineError(formatted(
        "{}\nKeep the tasks to one kind of node, with --gpus TYPE:1 or --sbatch=--constraint=NAME.",
        error.what()));
  }
  return notes;
}

std::vector<std::filesystem::path> shard_folders(const std::filesystem::path& out,
                                                 const std::vector<ShardNote>& notes) {
  std::error_code ignored;
  std::set<std::filesystem::path> folders(
      std::filesystem::directory_iterator(out / "shards", ignored), {});
  for (const ShardNote& note : notes) folders.insert(note.folder);
  return {folders.begin(), folders.end()};
}

Sharding::Gathered Sharding::gather_records(const std::filesystem::path& out, const JobArray& array,
                                            Progress& progress) {
  const auto take_in = [&](const std::vector<ShardNote>& notes) {
    RecordFolder records(out / "records", progress);
    std::set<std::string> keys;
    for (const auto& folder : shard_folders(out, notes))
      keys.merge(records.gather(folder / "records"));
    return keys;
  };
  rejoin(out, progress);
  if (on_slurm()) take_in({});
  const std::vector<ShardNote> notes = gather(array);
  return {notes.front(), take_in(notes)};
}

}  // namespace sgemm
