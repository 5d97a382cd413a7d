#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/scratch.h"

struct Finished {
  int code = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

// sgemm, or another program, as a child process, out of reach of the user's own tunings.
// `environment` has NAME=VALUE entries.
class Command {
 public:
  explicit Command(const std::vector<std::string>& arguments,
                   const std::vector<std::string>& environment = {},
                   const std::string& program = sgemm_program());

  pid_t id() const { return id_; }
  Finished wait() const;

 private:
  Scratch scratch_;
  pid_t id_ = 0;
};

inline Finished sgemm_with(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& environment = {}) {
  return Command(arguments, environment).wait();
}
