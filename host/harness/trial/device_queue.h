#pragma once

#include <functional>

#include "base/descriptor.h"
#include "base/device_info.h"
#include "base/progress.h"

namespace sgemm {

// Makes the tuners and graders on one device take turns, so that none of them times while another
// works.
class DeviceQueue {
 public:
  DeviceQueue(const DeviceInfo& device, Progress& progress);

  void take_turn(const std::function<void()>& work);

 private:
  Progress& progress_;
  Descriptor next_in_line_;
  Descriptor device_;
  bool has_waited_ = false;
};

}  // namespace sgemm
