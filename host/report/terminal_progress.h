#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/progress.h"

namespace sgemm {

// Shows progress on standard error: one line that is kept current on a terminal, and elsewhere a
// line for each step that turns out long.
class TerminalProgress : public Progress {
 public:
  TerminalProgress();
  ~TerminalProgress() override;

  void step(const std::string& activity) override;
  void announce(const std::string& news) override;

  // Goes before each step, as in "[3/16] ".
  void set_prefix(const std::string& prefix);
  // Makes way for other output.
  void clear() { step(""); }

 private:
  void tick(const std::stop_token& stop);
  void draw() const;

  bool on_terminal_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::string prefix_;
  std::string activity_;
  HostClock step_clock_;
  bool told_long_ = false;
  std::jthread ticker_;
};

}  // namespace sgemm
