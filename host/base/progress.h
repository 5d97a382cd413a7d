#pragma once

#include <string>

namespace sgemm {

// Hears what long work is doing. By default it tells nobody.
class Progress {
 public:
  virtual ~Progress() = default;

  // The step that starts now.
  virtual void step(const std::string& /*activity*/) {}
  // Something that the user must see, on a terminal or not.
  virtual void announce(const std::string& /*news*/) {}
};

// For work that nobody watches.
inline Progress& no_progress() {
  static Progress silent;
  return silent;
}

}  // namespace sgemm
