#pragma once

#include <sys/file.h>

#include <cerrno>
#include <functional>

#include "base/descriptor.h"

namespace sgemm {

// Keeps other processes from locking an open file. The system lets go for a process that dies.
// Where files cannot be locked, it does nothing.
class FileLock {
 public:
  explicit FileLock(const Descriptor& file, const std::function<void()>& before_waiting = nullptr)
      : file_(file.get()) {
    if (flock(file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    if (before_waiting) before_waiting();
    while (flock(file_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { flock(file_, LOCK_UN); }

 private:
  int file_;
};

}  // namespace sgemm
