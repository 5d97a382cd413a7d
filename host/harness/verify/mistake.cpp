#include "harness/verify/mistake.h"

#include <algorithm>
#include <array>

#include "base/format.h"

namespace sgemm {
namespace {

struct MistakeEntry {
  std::string_view word;
  std::string_view name;
};

// In the order of MistakeKind.
constexpr auto kMistakes =
    std::to_array<MistakeEntry>({{"none", ""},
                                 {"offset_twice", "An offset is added twice"},
                                 {"wrong_stride", "A wrong stride"},
                                 {"transposed_result", "The result is transposed"},
                                 {"swapped_blocks", "Rows and columns are swapped"},
                                 {"dropped_tile", "The last tile is dropped"},
                                 {"sum_not_reset", "A sum does not start at zero"},
                                 {"missing_barrier", "A missing barrier"},
                                 {"early_return", "A return before a barrier"},
                                 {"missing_edge_check", "A missing edge check"}});
static_assert(kMistakes.size() == size_t(MistakeKind::missing_edge_check) + 1);

}  // namespace

std::string_view to_string(MistakeKind mistake) { return kMistakes.at(size_t(mistake)).word; }

MistakeKind parse_mistake(std::string_view word) {
  const auto* found = std::ranges::find(kMistakes, word, &MistakeEntry::word);
  return found == kMistakes.end() ? MistakeKind::none : MistakeKind(found - kMistakes.begin());
}

std::string Diagnosis::text() const {
  if (!found()) return "";
  return formatted("{}{}{}. {}", place, place.empty() ? "" : ": ",
                   kMistakes.at(size_t(mistake)).name, detail);
}

Diagnosis missing_barrier() {
  return {MistakeKind::missing_barrier,
          "One is needed after a tile is loaded, and another before it is overwritten."};
}

Diagnosis missing_edge_check(std::string place) {
  return {MistakeKind::missing_edge_check,
          "Where M, N or K is no multiple of the tile, load zeros in place of what lies past the "
          "edge, round the number of tiles up, and store only inside C.",
          std::move(place)};
}

}  // namespace sgemm
