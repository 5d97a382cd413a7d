#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "exam/proctor.h"
#include "grading/assignment.h"
#include "intake/reading.h"
#include "record/store.h"
#include "speed/timekeeper.h"
#include "trial/device_queue.h"

namespace sgemm::grader {

// The work for one key. Submissions that are the same share it, and so get the same grade.
struct Task {
  std::string id;  // of the first of them
  Handed handed;
  std::string key;
  std::optional<Record> record;
  std::string machine_fault;
  bool ran = false;
};

// What the stations of one class share.
struct Hall {
  const Assignment& assignment;
  const Store& store;
  Progress& progress;
  size_t tasks = 0;
  std::string oclgrind;  // its identity, if the rubric uses it
  std::atomic<size_t> checked = 0;
  std::mutex mutex;  // for the yardsticks, which the first station measures
  std::vector<Yardstick> yardsticks;
};

// Grades on one device. It is for one thread, with which its workers end.
class Station {
 public:
  Station(Hall& hall, const DeviceInfo& device);

  // First the checks, side by side, and then the timings, alone. Throws MachineError if the device
  // can grade nothing.
  void work_on(std::span<Task* const> batch);

 private:
  void start();
  void tell(std::string_view activity, const Task& task);
  Settings cell_for(const std::string& key) const;
  void settle(Task& task, const std::function<void(const Settings&)>& work);
  void examine_all(std::span<Task* const> batch);
  void time(Task& task);

  Hall& hall_;
  const Rubric& rubric_;
  Settings settings_;
  DeviceQueue queue_;
  std::optional<Proctor> proctor_;
  std::optional<Timekeeper> timekeeper_;
};

}  // namespace sgemm::grader
