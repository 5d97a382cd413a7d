#include "drop_in/tally.h"

#include "drop_in/settings.h"

namespace sgemm {

bool is_verbose() {
  static const bool verbose = read_switch("SGEMM_VERBOSE", false);
  return verbose;
}

Tally::~Tally() {
  if (counts_[kDone] + counts_[kHandedOver] + counts_[kRefused] == 0) return;
  say("%s: %llu done, %llu handed over, %llu refused", function_, counts_[kDone].load(),
      counts_[kHandedOver].load(), counts_[kRefused].load());
}

void announce_device(cl_device_id device) {
  static std::atomic<cl_device_id> last = nullptr;
  if (!is_verbose() || last.exchange(device) == device) return;
  std::array<char, 1024> name{};
  clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
  say("multiplying on %s", name.data());
}

}  // namespace sgemm
