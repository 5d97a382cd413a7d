#include "harness/cluster/slurm_run.h"

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>

#include "base/clock.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/linux/process.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTaskLog = "log.txt";

volatile std::sig_atomic_t interruption = 0;

// While it lives, Ctrl-C only sets `interruption`.
class InterruptionTrap {
 public:
  InterruptionTrap() : earlier_(std::signal(SIGINT, [](int number) { interruption = number; })) {}
  InterruptionTrap(const InterruptionTrap&) = delete;
  InterruptionTrap& operator=(const InterruptionTrap&) = delete;
  ~InterruptionTrap() { std::signal(SIGINT, earlier_); }

 private:
  void (*earlier_)(int);
};

void doze(double seconds) {
  for (const HostClock clock; clock.seconds() < seconds && interruption == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

// Each squeue is a call on a controller that the whole cluster shares, so they grow rare. Looking
// at the tasks' own notes costs it nothing, and ends the pause once, when they first show all done.
void pause_between_polls(double seconds_waited, std::function<bool()>& all_done) {
  constexpr double kLeast = 10, kMost = 60, kGlance = 1;
  const double seconds = std::clamp(seconds_waited / 10, kLeast, kMost);
  for (const HostClock clock; clock.seconds() < seconds && interruption == 0;) {
    doze(std::max(kGlance, seconds / 20));
    if (!all_done || !all_done()) continue;
    all_done = nullptr;
    return doze(kGlance);  // for Slurm to see them end
  }
}

std::string jobs_of(const std::vector<TaskState>& tasks) {
  std::set<std::string> jobs;
  for (const TaskState& task : tasks) jobs.insert(task.job);
  return join({jobs.begin(), jobs.end()}, " ");
}

// "job 12: 3 ended, 2 running, 3 waiting (Resources)"
std::string summary_of(const std::vector<TaskState>& tasks) {
  const auto ended = std::ranges::count_if(tasks, &TaskState::has_ended);
  const auto waiting = std::ranges::count_if(tasks, &TaskState::is_waiting);
  const auto first = std::ranges::find_if(tasks, &TaskState::is_waiting);
  return formatted("job {}: {} ended, {} running, {} waiting{}", jobs_of(tasks), ended,
                   std::ssize(tasks) - ended - waiting, waiting,
                   waiting > 0 && first->reason != "None" ? formatted(" ({})", first->reason) : "");
}

std::string job_name(const fs::path& out) {
  create_folder(out);
  return "sgemm-" + digest({fs::canonical(out)}).substr(0, 12);
}

}  // namespace

SlurmRun::SlurmRun(std::string command, const fs::path& out,
                   std::vector<std::string> sbatch_options, Progress& progress)
    : command_(std::move(command)),
      out_(out),
      slurm_(job_name(out), std::move(sbatch_options)),
      progress_(progress) {
  for (const TaskState& task : slurm_.tasks()) {
    if (task.has_ended()) continue;
    const InterruptionTrap trap;
    progress_.announce(formatted("rejoining job {}", task.job));
    wait_for(task.job, nullptr);
    break;
  }
}

std::vector<TaskState> SlurmRun::wait_for(const std::string& job, std::function<bool()> all_done) {
  constexpr double kQuietSeconds = 30;
  constexpr double kPatienceSeconds = 600;  // with a controller that does not answer
  const bool is_new = all_done != nullptr;
  const HostClock clock;
  HostClock since_answer;
  HostClock since_news;
  std::vector<TaskState> tasks = {{job, 0, "PENDING", "None"}};
  for (std::string told;; pause_between_polls(clock.seconds(), all_done)) {
    try {
      tasks = slurm_.tasks();
      since_answer = {};
    } catch (const MachineError& error) {
      if (since_answer.seconds() > kPatienceSeconds)
        throw MachineError(formatted(
            "{}\nJob {} may still be running; the same command rejoins it.", error.what(), job));
    }
    std::erase_if(tasks,
                  [&](const TaskState& task) { return task.job != job && task.has_ended(); });
    if (interruption != 0) leave(tasks);
    // Slurm forgets a job only some time after it has ended.
    if (tasks.empty() && told.empty() && is_new) {
      throw MachineError(
          formatted("sbatch took job {0}, but squeue does not list it, so it may have gone to "
                    "another cluster. Set SLURM_CLUSTERS to that cluster, and the same command "
                    "rejoins it. Otherwise cancel job {0} before you run it again",
                    job));
    }
    if (std::ranges::all_of(tasks, &TaskState::has_ended)) return tasks;
    const std::string summary = summary_of(tasks);
    if (summary == told) continue;
    progress_.step(told = summary);
    if (since_news.seconds() < kQuietSeconds) continue;
    progress_.announce(summary);
    since_news = {};
  }
}

void SlurmRun::leave(const std::vector<TaskState>& tasks) {
  progress_.step("");
  progress_.announce(std::ranges::all_of(tasks, &TaskState::has_ended)
                         ? "stopped, with no job queued; run the same command to continue"
                         : formatted("stopped, and Slurm goes on with {}\n  To rejoin it, run the "
                                     "same command.\n  To cancel it: {}",
                                     summary_of(tasks), cancel_command(jobs_of(tasks))));
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
  std::_Exit(128 + SIGINT);
}

fs::path SlurmRun::folder_of(const JobArray& array, int64_t number) const {
  return shard_folder(out_, {number, array.tasks}, array.stage);
}

std::vector<ShardNote> SlurmRun::finished_notes(const JobArray& array) const {
  std::vector<ShardNote> notes;
  for (int64_t number = 1; number <= array.tasks; number++) {
    const auto note = read_note(folder_of(array, number));
    if (note && note->done && note->identity == array.identity) notes.push_back(*note);
  }
  return notes;
}

fs::path SlurmRun::write_script(const JobArray& array) const {
  std::vector<std::string> words = {shell_quoted(fs::canonical(kThisProgram).native()), command_};
  std::ranges::transform(array.words, std::back_inserter(words), shell_quoted);
  const std::string log = formatted(
      "{}\"$SLURM_ARRAY_TASK_ID\"-of-{}/{}",
      shell_quoted((fs::canonical(out_) / "shards" / (array.stage.empty() ? "" : array.stage + "-"))
                       .native()),
      array.tasks, kTaskLog);
  fs::path script = out_ / "shards" / "job.sh";
  if (path_exists(script) && !read_file(script).starts_with("#!/bin/sh\nexec >"))
    throw InputError(quote(script.string()) +
                     " was not written by sgemm; move it away, or name another --out");
  write_file(
      script,
      {formatted(
          "#!/bin/sh\nexec >{} 2>&1\ncd {} || exit\nexec {} --shard \"$SLURM_ARRAY_TASK_ID/{}\"\n",
          log, shell_quoted(fs::current_path().native()), join(words, " "), array.tasks)});
  return script;
}

std::string SlurmRun::describe_log(const JobArray& array, int64_t number) const {
  constexpr size_t kMostLines = 3;
  const fs::path log = folder_of(array, number) / kTaskLog;
  if (!path_exists(log))
    return "It left no log, so it never started, or its node does not see --out.";
  std::vector<std::string> lines = split(trim(read_file(log)), '\n');
  lines.erase(lines.begin(), lines.end() - int64_t(std::min(lines.size(), kMostLines)));
  return formatted("Its log is {}{}{}", quote(log.string()),
                   lines[0].empty() ? "" : ", and ends:\n    ", join(lines, "\n    "));
}

std::vector<ShardNote> SlurmRun::run(const JobArray& array) {
  constexpr double kFileSystemSeconds = 90;  // for which NFS may not show another machine's file
  std::vector<ShardNote> notes = finished_notes(array);
  const auto note_of = [&](int64_t number) {
    const auto found = std::ranges::find(notes, folder_of(array, number), &ShardNote::folder);
    return found != notes.end() ? &*found : nullptr;
  };
  const DeviceInfo usual = notes.empty() ? DeviceInfo{} : most_usual(notes).device;
  std::vector<int64_t> numbers;
  for (int64_t number = 1; number <= array.tasks; number++) {
    const ShardNote* note = note_of(number);
    if (array.redoes_all || note == nullptr || note->has_gaps || !are_alike(note->device, usual))
      numbers.push_back(number);
  }
  if (numbers.empty()) return notes;
  for (const int64_t number : numbers) {
    const fs::path folder = folder_of(array, number);
    create_folder(folder);
    std::error_code ignored;
    for (const char* name : {kNoteFile, kTaskLog}) fs::remove(folder / name, ignored);
  }

  const InterruptionTrap trap;
  const std::string job = slurm_.submit(write_script(array), numbers);
  progress_.announce(formatted("submitted job {}{}: task{} {} of {}", job,
                               array.stage.empty() ? "" : " for the " + array.stage,
                               numbers.size() > 1 ? "s" : "", number_ranges(numbers), array.tasks));
  const std::vector<TaskState> tasks = wait_for(job, [&] {
    return std::ranges::all_of(numbers, [&](int64_t number) {
      const auto note = read_note(folder_of(array, number));
      return note && note->done;
    });
  });
  const auto is_unseen = [&](const TaskState& task) {
    return task.state == "COMPLETED" && task.number >= 1 && note_of(task.number) == nullptr;
  };
  notes = finished_notes(array);
  for (const HostClock clock;
       clock.seconds() < kFileSystemSeconds && std::ranges::any_of(tasks, is_unseen);
       notes = finished_notes(array)) {
    const auto is_other_work = [&](const TaskState& task) {
      const auto note = is_unseen(task) ? read_note(folder_of(array, task.number)) : std::nullopt;
      return note && note->identity != array.identity;
    };
    if (std::ranges::any_of(tasks, is_other_work))
      throw InputError(
          "the input changed after the tasks were submitted; run the same command again");
    doze(1);
    if (interruption != 0) leave(tasks);
  }

  std::erase_if(numbers, [&](int64_t number) { return note_of(number) != nullptr; });
  if (numbers.empty()) return notes;
  const auto first = std::ranges::find(tasks, numbers[0], &TaskState::number);
  throw MachineError(
      formatted("job {} did not finish task{} {} of {}. Run the same command again: it repeats "
                "nothing that is done.\n  Task {} ended as {}. {}",
                job, numbers.size() > 1 ? "s" : "", number_ranges(numbers), array.tasks, numbers[0],
                first != tasks.end() ? first->state : "unknown", describe_log(array, numbers[0])));
}

}  // namespace sgemm
