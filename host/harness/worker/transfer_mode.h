#pragma once

#include <array>
#include <string_view>

namespace sgemm {

// How data gets to a kernel and back. docs/probe.md describes each.
enum class TransferMode {
  pageable,
  pinned,
  mapped,
  use_host_ptr,
  implicit,
  svm_coarse,
  svm_coarse_copy,
  svm_fine,
  svm_fine_copy,
  host  // for comparison: the host does the work, with no device
};

constexpr std::array<std::string_view, 10> kTransferModeNames = {
    "pageable",   "pinned",          "mapped",   "use_host_ptr",  "implicit",
    "svm_coarse", "svm_coarse_copy", "svm_fine", "svm_fine_copy", "host"};
constexpr std::array<std::string_view, 6> kPhaseNames = {"allocate", "fill", "copy",
                                                         "kernel",   "read", "free"};

constexpr std::string_view to_string(TransferMode mode) { return kTransferModeNames[size_t(mode)]; }

// Throws InputError for any other word.
TransferMode parse_transfer_mode(std::string_view word);

}  // namespace sgemm
