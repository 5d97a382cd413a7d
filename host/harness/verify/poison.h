#pragma once

#include <bit>
#include <cstdint>

namespace sgemm {

// What C holds before a launch. NaN shows up a kernel that reads C, and the finite value one that
// takes a filled C for finished. No sum of whole numbers can equal the finite one.
constexpr float kNanPoison = std::bit_cast<float>(uint32_t{0x7FC5A5A5});
constexpr float kFinitePoison = 12345.5F;

constexpr float poison_value(bool finite) { return finite ? kFinitePoison : kNanPoison; }

// Surrounds the matrices. It is a NaN too, so that reading it spoils a result.
constexpr float kRedZoneFiller = std::bit_cast<float>(uint32_t{0x7FCBADBA});

constexpr bool same_bits(float a, float b) {
  return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
}

}  // namespace sgemm
