#include "grading/grading.h"

#include <atomic>
#include <future>
#include <map>
#include <span>

#include "core/error.h"
#include "core/format.h"
#include "exam/examination.h"
#include "exam/proctor.h"
#include "exam/simulator.h"
#include "grading/keys.h"
#include "host/host_timing.h"
#include "speed/timekeeper.h"
#include "trial/device_queue.h"

namespace sgemm::grader {
namespace {

constexpr const char* kCleanCell = "-clean";

// The work for one key. Submissions that are the same share it, and so get the same grade.
struct Task {
  std::string id;  // of the first of them
  Handed handed;
  std::optional<Record> record;
  std::string machine_fault;
  bool ran = false;
};

using Tasks = std::map<std::string, Task>;

// What a full disk, a lost device or a dying machine would look like.
bool could_be_the_machine(const Record& record) {
  const auto could_be = [](Status status) {
    return status == Status::crash || status == Status::timeout || status == Status::build_error;
  };
  return could_be(record.stopped) ||
         std::ranges::any_of(record.shapes, could_be, &ShapeRecord::status);
}

class Grading {
 public:
  Grading(const Assignment& assignment, const Store& store, Progress& progress)
      : assignment_(assignment),
        rubric_(assignment.rubric),
        store_(store),
        progress_(progress),
        oclgrind_(find_oclgrind()),
        conditions_(conditions_key(rubric_, assignment.settings.device, !oclgrind_.empty())),
        queue_(assignment.settings.device, progress),
        grades_{rubric_, assignment.settings.device, assignment.confinement.sandboxed} {}

  Grades run() {
    note_what_is_unchecked();
    if (rubric_.speed)
      grades_.yardsticks = store_.load_yardsticks(yardsticks_key(rubric_, grades_.device));
    // Large enough to keep the jobs busy, and small enough for the scratch folders.
    const size_t batch = 12 * size_t(assignment_.jobs);
    const std::span all(assignment_.enrolment.students);
    for (size_t first = 0; first < all.size(); first += batch)
      grade_batch(all.subspan(first, std::min(batch, all.size() - first)));
    grades_.strays = assignment_.enrolment.strays;
    for (Grade& grade : grades_.submissions) finish(grade, rubric_, grades_.strays);
    return std::move(grades_);
  }

 private:
  void note_what_is_unchecked() {
    if (!oclgrind_.empty() && rubric_.oclgrind_seconds > 0) {
      if (rubric_.host)
        grades_.unchecked.emplace_back(
            "Uninitialised reads under host code, unless they spoil a result");
      return;
    }
    grades_.unchecked.push_back(formatted(
        "Races, barrier divergence, uninitialised reads{} overruns of __local arrays, unless they "
        "spoil a result: {}",
        grades_.device.kind == DeviceKind::cpu ? " and" : ", stray reads and",
        oclgrind_.empty() ? "Oclgrind is not installed" : "the rubric gives Oclgrind no time"));
  }

  // Returns its key, or "" if its grade is settled.
  std::string enrol(const Enrolled& student, Grade& grade, Tasks& tasks) {
    std::optional<Handed> handed = receive(student, rubric_, grade);
    if (!handed) return "";
    std::string key = record_key(*handed, conditions_);
    const auto [task, is_new] = tasks.try_emplace(key, Task{grade.id, std::move(*handed)});
    if (is_new) task->second.record = store_.load(key);
    if (std::ranges::count(assignment_.again, grade.id) > 0) task->second.record.reset();
    return key;
  }

  void grade_batch(std::span<const Enrolled> submissions) {
    Tasks tasks;
    std::vector<Grade> grades(submissions.size());
    std::vector<std::string> keys;
    for (size_t i = 0; i < submissions.size(); i++)
      keys.push_back(enrol(submissions[i], grades[i], tasks));
    const bool has_work = std::ranges::any_of(tasks, [&](const auto& entry) {
      return !entry.second.record || awaits_timing(*entry.second.record, rubric_);
    });
    if (has_work) queue_.take_turn([&] { work_on(tasks); });

    for (size_t i = 0; i < grades.size(); i++) {
      Grade& grade = grades_.submissions.emplace_back(std::move(grades[i]));
      if (keys[i].empty()) continue;
      const Task& task = tasks.at(keys[i]);
      if (!task.machine_fault.empty()) {
        grade.mark = withhold(task.machine_fault);
        continue;
      }
      grade.record = *task.record;
      grade.mark = mark(grade.record, rubric_);
      grade.resumed = !task.ran;
    }
  }

  void work_on(Tasks& tasks) {
    if (!proctor_) start();
    examine_all(tasks);
    for (auto& [key, task] : tasks) {
      if (task.machine_fault.empty() && awaits_timing(*task.record, rubric_)) time(key, task);
      proctor_->release(key);
      proctor_->release(key + kCleanCell);
    }
  }

  // Whatever can fail for every submission fails here, early.
  void start() {
    progress_.step(grades_.sandboxed ? "testing the sandbox" : "testing the device");
    proctor_.emplace(assignment_.settings, assignment_.confinement, rubric_);
    if (!oclgrind_.empty() && rubric_.oclgrind_seconds > 0 && !proctor_->can_trust(oclgrind_)) {
      progress_.announce(
          formatted("warning: {} fails its test, and is not used; if it lies outside /usr, name "
                    "its folder with --allow-read",
                    quote(oclgrind_.string())));
      oclgrind_.clear();
      oclgrind_failed_ = true;
    }
    if (rubric_.host) require_working_host_code(proctor_->cell_for("host"));
    if (!rubric_.speed) return;
    progress_.step("timing CLBlast and the ladder");
    timekeeper_.emplace(rubric_, assignment_.settings);
    if (grades_.yardsticks.empty()) {
      grades_.yardsticks = timekeeper_->measure_yardsticks();
      store_.save(yardsticks_key(rubric_, grades_.device), grades_.yardsticks);
    }
    timekeeper_->expect_clblast_ms(grades_.yardsticks.back().median_ms);
  }

  void tell(std::string_view activity, const Task& task) {
    progress_.step(formatted("{} of {} checked; {} {}",
                             grades_.submissions.size() + examined_in_batch_,
                             assignment_.enrolment.students.size(), activity, task.id));
  }

  Settings cell_for(const std::string& key) const {
    Settings cell = proctor_->cell_for(key);
    cell.timeout_seconds = rubric_.timeout_seconds;
    return cell;
  }

  // Saves the record that `work` leaves, unless the machine was at fault.
  void settle(const std::string& key, Task& task,
              const std::function<void(const Settings&)>& work) {
    task.ran = true;
    const Settings cell = cell_for(key);
    try {
      work(cell);
      if (could_be_the_machine(*task.record)) proctor_->vouch(key);
    } catch (const MachineError& error) {
      task.machine_fault = error.what();
      progress_.announce(formatted("{} is not graded: {}", task.id, error.what()));
      return;
    }
    store_.save(key, *task.record);
  }

  void examine_all(Tasks& tasks) {
    std::vector<Tasks::value_type*> waiting;
    for (auto& entry : tasks) {
      if (!entry.second.record) waiting.push_back(&entry);
    }
    std::ranges::sort(waiting, {}, [](const auto* entry) { return entry->second.id; });
    examined_in_batch_ = tasks.size() - waiting.size();
    std::atomic<size_t> next = 0;
    const auto job = [&] {
      // A worker dies with the thread that started it, so each job has a referee of its own.
      Referee referee(assignment_.settings, rubric_.tolerance);
      for (size_t i = next++; i < waiting.size(); i = next++, examined_in_batch_++) {
        Task& task = waiting[i]->second;
        tell("checking", task);
        settle(waiting[i]->first, task, [&](const Settings& cell) {
          const Handed& handed = task.handed;
          task.record = handed.host ? examine_host(*handed.host, rubric_,
                                                   {cell, cell_for(waiting[i]->first + kCleanCell)},
                                                   referee, oclgrind_)
                                    : examine(handed.kernel, rubric_, cell, referee, oclgrind_);
          if (oclgrind_failed_)
            task.record->unchecked.emplace_back(
                "Races, divergence and overruns: Oclgrind does not work here");
        });
      }
    };
    std::vector<std::future<void>> jobs;
    while (jobs.size() < std::min<size_t>(assignment_.jobs, waiting.size()))
      jobs.push_back(std::async(std::launch::async, job));
    for (std::future<void>& finished : jobs) finished.get();
  }

  void time(const std::string& key, Task& task) {
    tell("timing", task);
    settle(key, task, [&](const Settings& cell) {
      const Handed& handed = task.handed;
      if (!handed.host) return timekeeper_->time(handed.kernel, cell, *task.record);
      time_host(*handed.host, rubric_, {cell, cell_for(key + kCleanCell)}, *timekeeper_,
                *task.record);
    });
  }

  const Assignment& assignment_;
  const Rubric& rubric_;
  const Store& store_;
  Progress& progress_;
  std::filesystem::path oclgrind_;
  bool oclgrind_failed_ = false;
  std::string conditions_;
  DeviceQueue queue_;
  Grades grades_;
  std::atomic<size_t> examined_in_batch_ = 0;
  std::optional<Proctor> proctor_;
  std::optional<Timekeeper> timekeeper_;
};

}  // namespace

Grades grade_class(const Assignment& assignment, const Store& store, Progress& progress) {
  return Grading(assignment, store, progress).run();
}

Grades look_at_class(const Enrolment& enrolment, const Rubric& rubric) {
  Grades grades{.rubric = rubric, .strays = enrolment.strays};
  for (const Enrolled& student : enrolment.students) {
    Grade& grade = grades.submissions.emplace_back();
    receive(student, rubric, grade);
    finish(grade, rubric, grades.strays);
  }
  return grades;
}

}  // namespace sgemm::grader
