#pragma once

#include <atomic>
#include <string>

// What this process, with libsgemm in it, has asked of OpenCL. The calls go on to the real driver.
struct Spy {
  std::atomic<int> buffers_made = 0;
  std::atomic<int> sources_compiled = 0;
  // A source that has this text gets `mistake` in its place, as from a faulty compiler.
  std::string miscompiled, mistake;
  std::atomic<int> launches = 0;
  std::string last_build_options;  // of those that had any
};

inline Spy spy;
