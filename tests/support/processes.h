#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"

// The living processes that have a variable which starts with `mark` in their environment.
inline std::vector<pid_t> processes_with(const std::string& mark) {
  std::vector<pid_t> ids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream environment(entry.path() / "environ");
    for (std::string variable; std::getline(environment, variable, '\0');) {
      if (variable.starts_with(mark)) ids.push_back(std::atoi(entry.path().filename().c_str()));
    }
  }
  return ids;
}

inline size_t processes_marked(const std::string& mark) { return processes_with(mark).size(); }

template <class Condition>
bool comes_true(Condition condition, double seconds = 120) {
  const sgemm::HostClock clock;
  while (!condition() && clock.seconds() < seconds)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return condition();
}
