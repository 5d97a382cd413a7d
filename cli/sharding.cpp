#include "sharding.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

const Words kSlurmOnly = {"tasks", "partition", "gpus", "sbatch"};

// "--time=10 --mem=4G" and "-C a100" are two words each, and "--comment=two words" is one.
Words sbatch_words(const std::string& text) {
  if (!text.starts_with('-'))
    throw InputError("--sbatch takes options of sbatch, as in --sbatch=--time=30, not " +
                     quote(text));
  Words words = text.starts_with("--") && contains(text, "=") && !contains(text, " -")
                    ? Words{text}
                    : split(text, ' ');
  std::erase(words, "");
  for (const std::string& word : words) {
    const std::string name =
        word.starts_with("--") ? word.substr(0, word.find('=')) : word.substr(0, 2);
    if (name == "--clusters" || name == "-M")
      throw InputError(
          "set SLURM_CLUSTERS in place of that option, so that squeue looks there too");
    if (std::ranges::count(std::array{"--array", "-a", "--job-name", "-J", "--output", "-o",
                                      "--wrap", "--wait", "-W"},
                           name) > 0)
      throw InputError(formatted(
          "sgemm sets sbatch's {} itself; leave it out. --tasks is the size of the array", name));
  }
  return words;
}

Words read_sbatch_options(const Arguments& arguments) {
  Words options;
  if (const auto partition = arguments.get("partition"))
    options.push_back("--partition=" + *partition);
  if (const auto gpus = arguments.get("gpus")) options.push_back("--gres=gpu:" + *gpus);
  for (const std::string& text : arguments.all("sbatch"))
    std::ranges::move(sbatch_words(text), std::back_inserter(options));
  return options;
}

}  // namespace

std::vector<Option> cluster_options() {
  return {{"Cluster", "slurm", "", "Run the work as a Slurm job array, and merge its results"},
          {"Cluster", "tasks", "N", "The tasks of the array (default: 16)"},
          {"Cluster", "partition", "NAME", "Slurm's partition"},
          {"Cluster", "gpus", "COUNT", "The GPUs of each task, as COUNT or TYPE:COUNT"},
          {"Cluster", "sbatch", "OPTION",
           "Any other option of sbatch, as in --sbatch=--time=30; repeatable"},
          {"Cluster", "shard", "I/N",
           "Do only this part, under another scheduler; sgemm merge joins the parts"}};
}

Sharding::Sharding(std::string command, const Arguments& arguments, const Shards* merged)
    : command_(std::move(command)), arguments_(arguments), merged_(merged) {
  if (const auto text = arguments.get("shard")) shard_ = parse_shard(*text);
  if (shard_ && on_slurm()) throw InputError("--slurm makes the shards itself; give it or --shard");
  for (const std::string& name : kSlurmOnly) {
    if (arguments.has(name) && !on_slurm())
      throw InputError(formatted("--{} is for a cluster; add --slurm", name));
  }
  read_sbatch_options(arguments);
  tasks_for(1);
}

int64_t Sharding::tasks_for(int64_t pieces) const {
  const std::string text = arguments_.get("tasks").value_or("16");
  const int64_t tasks = parse_integer(text).value_or(0);
  if (tasks < 1 || tasks > kMostShards)
    throw InputError(formatted("--tasks must be from 1 to {}, not {}", kMostShards, quote(text)));
  return std::clamp<int64_t>(pieces, 1, tasks);
}

std::filesystem::path Sharding::begin_shard(const std::filesystem::path& out, Identity identity,
                                            const DeviceInfo& device, bool has_oclgrind) {
  note_ = {.command = command_,
           .words = arguments_.words_without({"shard", "out", "json", "again"}),
           .working_folder = std::filesystem::current_path(),
           .shard = shard_.value(),
           .identity = std::move(identity),
           .device = device,
           .has_oclgrind = has_oclgrind,
           .folder = shard_folder(out, *shard_, arguments_.get("stage").value_or(""))};
  write_note(note_);
  return note_.folder;
}

void Sharding::finish_shard(bool has_gaps) {
  note_.done = true;
  note_.has_gaps = has_gaps;
  write_note(note_);
}

void Sharding::rejoin(const std::filesystem::path& out, Progress& progress) {
  if (on_slurm()) slurm_run_.emplace(command_, out, read_sbatch_options(arguments_), progress);
}

Shards Sharding::gather(JobArray array) {
  if (merged_ != nullptr) {
    if (const std::string what = difference(merged_->front().identity, array.identity);
        !what.empty())
      throw InputError(
          formatted("the shards are from another {} than is here now; run them again, which "
                    "repeats only what has changed",
                    what));
    return *merged_;
  }
  Words left_out = kSlurmOnly;
  left_out.insert(left_out.end(), {"slurm", "json"});
  const Words own = arguments_.words_without(left_out);
  array.words.insert(array.words.begin(), own.begin(), own.end());
  Shards notes = slurm_run_.value().run(array);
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
                                                 const Shards& notes) {
  std::error_code ignored;
  std::set<std::filesystem::path> folders(
      std::filesystem::directory_iterator(out / "shards", ignored), {});
  for (const ShardNote& note : notes) folders.insert(note.folder);
  return {folders.begin(), folders.end()};
}

}  // namespace sgemm
