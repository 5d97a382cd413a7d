#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "harness/worker/linux/shared_matrix.h"

namespace sgemm {

// The launches that host code asked for. It is plain data in shared memory, so that it outlives a
// crash. The parent trusts none of its numbers or names.
class LaunchLog {
 public:
  static constexpr size_t kMostKinds = 8;

  // `local` is empty if the driver chooses it.
  void add(std::string_view entry, const std::vector<int64_t>& global,
           const std::vector<int64_t>& local);

  bool empty() const { return kinds_[0].count <= 0; }
  // Whether there were launches, and each had a global size of zero.
  bool ran_nothing() const { return !empty() && with_items_ == 0; }
  // "sgemm, global 48x80, local 16x16 (4 times); ..." or "no launch"
  std::string text() const;

 private:
  using Sizes = std::array<int64_t, 3>;

  struct Launch {
    std::array<char, 64> entry;
    int64_t dimensions;
    int64_t local_dimensions;
    Sizes global;
    Sizes local;

    bool operator==(const Launch&) const = default;
  };

  struct Kind {
    Launch launch;
    int64_t count;
  };

  std::array<Kind, kMostKinds> kinds_{};
  int64_t unlisted_ = 0;
  int64_t with_items_ = 0;
};

// The shared memory of a matrix of host code: a margin, the matrix, a margin, and room for the log.
PageLayout host_matrix_layout(int64_t elements);
// It lies in A's.
LaunchLog& launch_log_in(std::span<float> memory);

}  // namespace sgemm
