#pragma once

#include "selftest/results.h"

namespace sgemm::selftest {

struct Report {
  std::string version;  // of sgemm
  std::vector<DeviceInfo> devices;
  DeviceInfo tested;
  Results results;
};

// It has no user's or machine's name, and the home folder is shown as ~.
std::string report_text(const Report& report);
std::string report_json(const Report& report);

}  // namespace sgemm::selftest
