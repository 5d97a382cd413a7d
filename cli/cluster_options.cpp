#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "options.h"

namespace sgemm {
namespace {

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
          "set SLURM_CLUSTERS in place of --clusters or -M, so that squeue looks there too");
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
          {"Cluster", "tasks", "N", "The number of tasks in the array (default: 16)"},
          {"Cluster", "partition", "NAME", "The Slurm partition to submit to"},
          {"Cluster", "gpus", "COUNT", "The GPUs of each task, as COUNT or TYPE:COUNT"},
          {"Cluster", "sbatch", "OPTION",
           "Any other option of sbatch, as in --sbatch=--time=30; repeatable"},
          {"Cluster", "shard", "I/N",
           "Do only part I of N, for a scheduler other than Slurm; sgemm merge joins the parts"}};
}

Sharding read_sharding(const std::string& command, const Arguments& arguments,
                       const Shards* merged) {
  ShardingOptions options{.command = command,
                          .on_slurm = arguments.has("slurm"),
                          .stage = arguments.get("stage").value_or(""),
                          .merged = merged};
  if (const auto text = arguments.get("shard")) options.shard = parse_shard(*text);
  if (options.shard && options.on_slurm)
    throw InputError("--slurm makes the shards itself; give either --slurm or --shard");
  Words slurm_only = {"tasks", "partition", "gpus", "sbatch"};
  for (const std::string& name : slurm_only) {
    if (arguments.has(name) && !options.on_slurm)
      throw InputError(formatted("--{} is an option for Slurm; add --slurm", name));
  }
  options.sbatch = read_sbatch_options(arguments);
  options.most_tasks = read_count(arguments, "tasks", kMostShards).value_or(16);
  slurm_only.insert(slurm_only.end(), {"slurm", "json"});
  options.words =
      arguments.words_without(options.shard ? Words{"shard", "out", "json", "again"} : slurm_only);
  return Sharding(options);
}

}  // namespace sgemm
