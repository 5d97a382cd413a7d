#include "harness/panels/partition.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// Two of each matrix are under way, and the libraries' own copies may take as much again.
constexpr int64_t kPanelsHeld = 12;

// At a round number where it can, which keeps tiles whole.
int64_t halved(int64_t size, int64_t unit) {
  constexpr uint64_t kRoundest = 256;
  const auto round = int64_t(std::min(kRoundest, std::bit_floor(uint64_t(size) / 4 + 1)));
  return std::min(size, round_up(ceil_div(size, 2), std::max(round, unit)));
}

// Halves the longest side of the matrices that are too large. K counts for less, as its parts must
// be added up.
Shape panel_that_fits(Shape panel, int64_t room, int64_t unit) {
  for (;;) {
    const auto is_over = [&](Matrix matrix) { return panel.rough_elements(matrix) > double(room); };
    const std::array<int64_t*, 3> sides = {&panel.m, &panel.n, &panel.k};
    std::array<double, 3> claims = {is_over(kA) || is_over(kC) ? double(panel.m) : 0,
                                    is_over(kB) || is_over(kC) ? double(panel.n) : 0,
                                    is_over(kA) || is_over(kB) ? double(panel.k) / 64 : 0};
    if (std::ranges::max(claims) == 0) return panel;
    for (size_t i = 0; i < sides.size(); i++)
      claims[i] = halved(*sides[i], unit) < *sides[i] ? claims[i] : 0;
    if (std::ranges::max(claims) == 0)
      throw InputError(
          formatted("panels are cut at multiples of {0}, to keep the kernel's tiles whole, and a "
                    "{0}x{0} panel needs --memory {1} or more",
                    unit, format_bytes(double(unit * unit * kFloatBytes * kPanelsHeld))));
    int64_t& side = *sides[std::ranges::max_element(claims) - claims.begin()];
    side = halved(side, unit);
  }
}

}  // namespace

std::vector<int64_t> share_rows(int64_t rows, const std::vector<double>& speeds, int64_t unit) {
  const int64_t units = ceil_div(rows, unit);
  const double total = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  std::vector<int64_t> counts(speeds.size());
  for (size_t i = 0; i < speeds.size(); i++) counts[i] = int64_t(double(units) * speeds[i] / total);
  // Each that is left goes to whichever would finish it first.
  while (std::accumulate(counts.begin(), counts.end(), int64_t{0}) < units) {
    size_t first = 0;
    for (size_t i = 1; i < speeds.size(); i++) {
      if (double(counts[i] + 1) * speeds[first] < double(counts[first] + 1) * speeds[i]) first = i;
    }
    counts[first]++;
  }
  for (int64_t& count : counts) rows -= count = std::min(count * unit, rows);
  return counts;
}

int64_t panel_room(const DeviceInfo& device, int64_t memory_bytes) {
  constexpr int64_t kLargestPanelBytes = 1024 * kMebibyte;
  // CLBlast's copies of all three share a buffer.
  return std::max<int64_t>(
      1, std::min({memory_bytes / kPanelsHeld, device.max_buffer_bytes / 4, kLargestPanelBytes}) /
             kFloatBytes);
}

std::vector<Panel> cut_into_panels(const Shape& whole, int64_t first_row, int64_t rows,
                                   int64_t room, int64_t unit) {
  constexpr double kMostPanels = 50'000;
  constexpr int64_t kFewestRowsToOverlap = 512;
  if (rows == 0) return {};
  Shape step{rows, whole.n, whole.k};
  // Transfers can overlap only with the work on other panels.
  for (int cuts = 0; cuts < 2 && step.m >= 2 * kFewestRowsToOverlap; cuts++)
    step.m = halved(step.m, unit);
  step = panel_that_fits(step, room, unit);
  const double count = double(whole.batch) * double(ceil_div(rows, step.m)) *
                       double(ceil_div(whole.n, step.n)) * double(ceil_div(whole.k, step.k));
  if (count > kMostPanels)
    throw InputError(
        formatted("{} would take {:.0f} panels on a device, and the limit is {}; raise --memory, "
                  "or use a smaller size or batch",
                  to_string(whole), count, kMostPanels));
  std::vector<Panel> panels;
  // Rows change fastest, so that each panel of B is sent once.
  for (int64_t product = 0; product < whole.batch; product++) {
    for (int64_t j = 0; j < whole.n; j += step.n) {
      for (int64_t k = 0; k < whole.k; k += step.k) {
        for (int64_t i = 0; i < rows; i += step.m)
          panels.push_back({{first_row + i, j, k, product},
                            {std::min(step.m, rows - i), std::min(step.n, whole.n - j),
                             std::min(step.k, whole.k - k)}});
      }
    }
  }
  return panels;
}

}  // namespace sgemm
