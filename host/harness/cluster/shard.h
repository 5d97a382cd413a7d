#pragma once

#include <cstdint>

namespace sgemm {

// One of several parts of some work, which take its pieces in rotation.
struct Shard {
  int64_t number = 1;  // from 1
  int64_t count = 1;

  bool owns(uint64_t piece) const { return int64_t(piece % count) == number - 1; }
  // Of that many pieces.
  int64_t share_of(int64_t pieces) const {
    return pieces / count + (number <= pieces % count ? 1 : 0);
  }

  bool operator==(const Shard&) const = default;
};

}  // namespace sgemm
