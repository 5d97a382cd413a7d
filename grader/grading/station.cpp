#include "grading/station.h"

#include <future>

#include "core/error.h"
#include "core/format.h"
#include "exam/examination.h"
#include "grading/keys.h"
#include "host/host_timing.h"

namespace sgemm::grader {
namespace {

constexpr const char* kCleanCell = "-clean";

// What a full disk, a lost device or a dying machine would look like.
bool could_be_the_machine(const Record& record) {
  const auto could_be = [](Status status) {
    return status == Status::crash || status == Status::timeout || status == Status::build_error;
  };
  return could_be(record.stopped) ||
         std::ranges::any_of(record.shapes, could_be, &ShapeRecord::status);
}

}  // namespace

Station::Station(Hall& hall, const DeviceInfo& device)
    : hall_(hall),
      rubric_(hall.assignment.rubric),
      settings_{kThisProgram, device},
      queue_(device, hall.progress) {}

void Station::work_on(std::span<Task* const> batch) {
  queue_.take_turn([&] {
    if (!proctor_) start();
    examine_all(batch);
    for (Task* task : batch) {
      if (task->machine_fault.empty() && awaits_timing(*task->record, rubric_)) time(*task);
      proctor_->release(task->key);
      proctor_->release(task->key + kCleanCell);
    }
  });
}

// Whatever can fail for every submission fails here, early.
void Station::start() {
  Progress& progress = hall_.progress;
  progress.step(hall_.assignment.confinement.sandboxed ? "testing the sandbox"
                                                       : "testing the device");
  proctor_.emplace(settings_, hall_.assignment.confinement, rubric_);
  if (rubric_.oclgrind_seconds > 0) proctor_->require_working_oclgrind();
  if (rubric_.host) require_working_host_code(proctor_->cell_for("host"));
  if (!rubric_.speed) return;
  progress.step("timing CLBlast and the ladder");
  timekeeper_.emplace(rubric_, settings_);
  const std::lock_guard lock(hall_.mutex);
  if (hall_.yardsticks.empty()) {
    hall_.yardsticks = timekeeper_->measure_yardsticks();
    hall_.store.save(yardsticks_key(rubric_, settings_.device), hall_.yardsticks);
  }
  timekeeper_->expect_clblast_ms(hall_.yardsticks.back().median_ms);
}

void Station::tell(std::string_view activity, const Task& task) {
  hall_.progress.step(
      formatted("{} of {} checked; {} {}", hall_.checked.load(), hall_.tasks, activity, task.id));
}

Settings Station::cell_for(const std::string& key) const {
  Settings cell = proctor_->cell_for(key);
  cell.timeout_seconds = rubric_.timeout_seconds;
  return cell;
}

// Saves the record that `work` leaves, unless the machine was at fault.
void Station::settle(Task& task, const std::function<void(const Settings&)>& work) {
  task.ran = true;
  const Settings cell = cell_for(task.key);
  try {
    work(cell);
    if (could_be_the_machine(*task.record)) proctor_->vouch(task.key);
  } catch (const MachineError& error) {
    task.machine_fault = error.what();
    hall_.progress.announce(formatted("{} is not graded: {}", task.id, error.what()));
    return;
  }
  hall_.store.save(task.key, *task.record);
}

void Station::examine_all(std::span<Task* const> batch) {
  std::vector<Task*> waiting;
  std::ranges::copy_if(batch, std::back_inserter(waiting),
                       [](const Task* task) { return !task->record; });
  std::atomic<size_t> next = 0;
  const auto job = [&] {
    // A worker dies with the thread that started it, so each job has a referee of its own.
    Referee referee(settings_, rubric_.tolerance);
    for (size_t i = next++; i < waiting.size(); i = next++, hall_.checked++) {
      Task& task = *waiting[i];
      tell("checking", task);
      settle(task, [&](const Settings& cell) {
        const Handed& handed = task.handed;
        task.record = handed.host ? examine_host(*handed.host, rubric_,
                                                 {cell, cell_for(task.key + kCleanCell)}, referee)
                                  : examine(handed.kernel, rubric_, cell, referee);
        task.record->oclgrind = hall_.oclgrind;
      });
    }
  };
  std::vector<std::future<void>> jobs;
  while (jobs.size() < std::min<size_t>(hall_.assignment.jobs, waiting.size()))
    jobs.push_back(std::async(std::launch::async, job));
  for (std::future<void>& finished : jobs) finished.get();
}

void Station::time(Task& task) {
  tell("timing", task);
  settle(task, [&](const Settings& cell) {
    const Handed& handed = task.handed;
    if (!handed.host) return timekeeper_->time(handed.kernel, cell, *task.record);
    time_host(*handed.host, rubric_, {cell, cell_for(task.key + kCleanCell)}, *timekeeper_,
              *task.record);
  });
}

}  // namespace sgemm::grader
