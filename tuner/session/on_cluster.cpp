#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/kernel_file.h"
#include "harness/trial/device_choice.h"
#include "harness/trial/limits.h"
#include "harness/worker/linux/host_memory.h"
#include "harness/worker/linux/process.h"
#include "session/session.h"
#include "target/making.h"

namespace sgemm {
namespace {

constexpr const char* kRoundFile = "shards/round.txt";

Identity identity_of(const TuneRequest& request) {
  const TargetRequest& target = request.target;
  const bool is_file = !is_library_name(target.kernel) && path_exists(target.kernel);
  const StudyOptions& study = request.study;
  std::vector<std::string> search = {
      format_manifest(target.manifest), to_string(study.shape), request.timeout_text,
      formatted("{} {} {} {} {}", to_string(study.strategy), study.budget.count.value_or(0),
                study.budget.seconds.value_or(0), study.seed, study.size_only)};
  for (const Defines& defines : {target.defines, target.defaults}) {
    for (const auto& [name, value] : defines) search.insert(search.end(), {name, value});
  }
  return {{"source", is_file ? digest({read_kernel_source(target.kernel).text(),
                                       format_manifest(read_manifest_beside(target.kernel))})
                             : target.kernel},
          {"space or search", digest(search)}};
}

// A line for each configuration, as in "ROWS=8 TILE=32".
std::vector<Variables> parse_round(const std::string& text) {
  std::vector<Variables> round;
  for (const std::string& line : split(trim(text), '\n')) {
    Variables& parameters = round.emplace_back();
    for (const std::string& setting : split(line, ' ')) {
      if (const size_t equals = setting.find('='); equals != std::string::npos)
        parameters[setting.substr(0, equals)] =
            parse_integer(setting.substr(equals + 1)).value_or(0);
    }
  }
  return round;
}

bool lost_a_worker(const TuningResult& result) {
  return std::ranges::any_of(result.evaluations, [](const Evaluation& evaluation) {
    return evaluation.outcome.cause == Cause::outside_kill;
  });
}

class ClusterTuning {
 public:
  ClusterTuning(TuneRequest request, Sharding& sharding, Progress& progress)
      : request_(std::move(request)),
        sharding_(sharding),
        progress_(progress),
        identity_(identity_of(request_)) {}

  TuningResult merge() { return session_on(run("", 1).front().device).finish(FinalFrom::shards); }

  TuningResult on_slurm() {
    require_usable_request();
    sharding_.rejoin(request_.folder, progress_);
    gather_journals({});
    const std::vector<ShardNote> original = sharding_.gather(array_for("original", 1));
    const DeviceInfo& device = original.front().device;
    const StudyOptions options = request_.study;
    const int64_t tasks = sharding_.tasks_for(options.budget.count.value_or(kMostShards));
    // The tasks of a round spend it side by side.
    if (options.budget.seconds)
      request_.study.budget.seconds = *options.budget.seconds * double(tasks);
    TuneSession session = session_on(device);
    Study& study = session.study();
    // Only now, or it would count as resumed.
    gather_journals(original);
    study.take_in_news();
    identity_["device"] = study_key(session.target(), device, options);
    if (options.strategy == Strategy::model) {
      search_in_rounds(study, tasks);
    } else {
      run("search", std::min(tasks, study.most_configurations()));
      study.take_in_news();
    }
    if (!study.conclude(FinalFrom::journal).best) {
      run("final", 1, true);
      study.take_in_news();
    }
    return session.finish(FinalFrom::journal);
  }

 private:
  // Before the wait in the queue. What depends on the device is left to the first task.
  void require_usable_request() const {
    if (!is_library_name(request_.target.kernel))
      file_target(request_.target, {}, request_.study.shape, no_progress());
  }

  TuneSession session_on(const DeviceInfo& device) const {
    return {request_, {.device = device, .timeout_seconds = request_.timeout_seconds}, progress_};
  }

  void gather_journals(const std::vector<ShardNote>& notes) const {
    std::vector<std::filesystem::path> journals;
    for (const auto& folder : shard_folders(request_.folder, notes))
      journals.push_back(folder / kJournalFile);
    create_folder(request_.folder);
    Journal(request_.study.journal).gather(journals);
  }

  JobArray array_for(const std::string& stage, int64_t tasks, bool redoes_all = false) const {
    return {stage, tasks, identity_, {"--stage", stage}, redoes_all};
  }

  std::vector<ShardNote> run(const std::string& stage, int64_t tasks, bool redoes_all = false) {
    std::vector<ShardNote> notes = sharding_.gather(array_for(stage, tasks, redoes_all));
    gather_journals(notes);
    return notes;
  }

  // The model learns only between rounds, so they start small.
  void search_in_rounds(Study& study, int64_t tasks) {
    constexpr int64_t kLargestRound = 256;
    for (int64_t done = 0;; study.take_in_news()) {
      progress_.step("choosing the next round");
      const std::vector<Variables> round =
          study.propose(std::max({int64_t{10}, 2 * tasks, std::min(done / 4, kLargestRound)}));
      if (round.empty()) return;
      std::string text;
      for (const Variables& parameters : round) text += format_variables(parameters) + "\n";
      write_file(request_.folder / kRoundFile, {text});
      run("round", std::min(tasks, std::ssize(round)), true);
      done += std::ssize(round);
    }
  }

  TuneRequest request_;
  Sharding& sharding_;
  Progress& progress_;
  Identity identity_;
};

}  // namespace

std::optional<TuningResult> tune_as_shard(TuneRequest request, Sharding& sharding,
                                          Progress& progress) {
  const std::string stage = sharding.stage();
  const std::vector<DeviceInfo> devices = first_kind(find_devices(request.device), progress);
  require_room(request.study.shape, devices[0], available_host_bytes());
  const Settings settings{kThisProgram, devices[0], request.timeout_seconds};
  Identity identity = identity_of(request);
  StudyOptions& options = request.study;
  options.jobs = jobs_for_each(request.jobs, devices.size());
  if (!stage.empty() && stage != "original") {
    const DeviceInfo first =
        read_note(shard_folder(request.folder, {}, "original")).value_or(ShardNote{}).device;
    if (!are_alike(first, devices[0])) {
      throw MachineError(
          formatted("this node has {}, and the tuning began on {}; keep the tasks to one kind of "
                    "node, with --gpus TYPE:1 or --sbatch=--constraint=NAME",
                    quote(devices[0].name), quote(first.name)));
    }
    identity["device"] =
        study_key(make_target(request.target, first, options.shape, no_progress()), first, options);
  }
  options.journal_of_whole = options.journal;
  options.journal = sharding.begin_shard(request.folder, identity, devices[0]) / kJournalFile;
  options.shard = sharding.shard().value();
  if (stage == "round")
    options.listed = parse_round(read_file(request.folder / kRoundFile, INT64_MAX));

  TuneSession session(request, settings, progress);
  Study& study = session.study();
  study.measure_original();
  if (stage != "original" && stage != "final") study.search(devices);
  std::optional<TuningResult> result;
  if (stage != "original")
    result =
        study.conclude(stage.empty() || stage == "final" ? FinalFrom::device : FinalFrom::journal);
  sharding.finish_shard(result && lost_a_worker(*result));
  if (!stage.empty()) return std::nullopt;
  result->notes.push_back(
      formatted("This is shard {} of {}. When all the shards are done, run: sgemm merge {}",
                options.shard.number, options.shard.count, request.folder.string()));
  return result;
}

TuningResult tune_by_shards(TuneRequest request, Sharding& sharding, Progress& progress) {
  ClusterTuning tuning(std::move(request), sharding, progress);
  return sharding.on_slurm() ? tuning.on_slurm() : tuning.merge();
}

}  // namespace sgemm
