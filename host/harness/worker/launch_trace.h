#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The launches that host code made, and how it moved data to and from them. It holds no value of
// any matrix, so another worker can replay it on new inputs.
namespace sgemm {

// Data is in words of four bytes. It comes from A (source 0), from B (1), or from a buffer as a
// launch left it (the sources that the launches number, from 2 on).
constexpr int64_t kConstantSource = -1;

// Copies words `first`, `first + stride` ... of a source to `count` words from `target` on. From
// kConstantSource, each word gets the bits of `first` itself.
struct StridedCopy {
  int64_t target = 0;
  int64_t count = 0;
  int64_t source = kConstantSource;
  int64_t first = 0;
  int64_t stride = 0;
};

struct TracedProgram {
  std::string source;
  std::string options;

  bool operator==(const TracedProgram&) const = default;
};

struct TracedArgument {
  int64_t buffer = -1;
  int64_t offset = 0;  // of a sub-buffer, in bytes
  int64_t size = 0;    // of a sub-buffer or of __local memory, in bytes
  std::string value;   // the bytes of anything else
};

// A buffer that a launch is given.
struct BufferUse {
  int64_t buffer = 0;
  std::vector<StridedCopy> changes;  // what the host wrote to it since its last launch
  int64_t source = 0;                // the number of its contents after the launch
};

struct TracedLaunch {
  int64_t program = 0;
  std::string entry;
  std::vector<TracedArgument> arguments;
  std::vector<int64_t> offset;
  std::vector<int64_t> global;
  std::vector<int64_t> local;
  std::vector<BufferUse> uses;
};

struct LaunchTrace {
  std::vector<TracedProgram> programs;
  std::vector<int64_t> buffer_bytes;
  std::vector<TracedLaunch> launches;
  std::vector<StridedCopy> result;  // all of C
};

}  // namespace sgemm
