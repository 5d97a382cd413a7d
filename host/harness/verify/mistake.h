#pragma once

#include <string>
#include <string_view>

namespace sgemm {

// The classic mistakes. A Cause says how a kernel failed, and this says why.
enum class MistakeKind {
  none,
  offset_twice,
  wrong_stride,
  transposed_result,
  swapped_blocks,  // or a row and a column exchanged in any other way
  dropped_tile,
  sum_not_reset,  // or never set to zero
  missing_barrier,
  early_return,
  missing_edge_check,
};

std::string_view to_string(MistakeKind mistake);
// `none` for any other word.
MistakeKind parse_mistake(std::string_view word);

struct Diagnosis {
  MistakeKind mistake = MistakeKind::none;
  std::string detail;  // sentences that follow the mistake's name
  std::string place;   // "kernel.cl:4", or empty if the line is in doubt

  bool found() const { return mistake != MistakeKind::none; }
  // "kernel.cl:4: A wrong stride. The index into A ..."; empty if nothing was found.
  std::string text() const;
};

Diagnosis missing_barrier();
// For a kernel that is right on multiples of its tile, and on nothing else.
Diagnosis missing_edge_check(std::string place);

}  // namespace sgemm
