#include "harness/worker/host_code/launch_log.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

constexpr int64_t kLogFloats = sizeof(LaunchLog) / kFloatBytes;

std::span<const int64_t> first_sizes(const std::array<int64_t, 3>& sizes, int64_t count) {
  return std::span(sizes).first(std::clamp<int64_t>(count, 0, std::ssize(sizes)));
}

std::string sizes_text(std::span<const int64_t> sizes) {
  std::vector<std::string> words;
  for (const int64_t size : sizes) words.push_back(std::to_string(size));
  return words.empty() ? "not given" : join(words, "x");
}

}  // namespace

void LaunchLog::add(std::string_view entry, const std::vector<int64_t>& global,
                    const std::vector<int64_t>& local) {
  Launch launch{.dimensions = std::ssize(global), .local_dimensions = std::ssize(local)};
  entry.copy(launch.entry.data(), launch.entry.size());
  std::copy_n(global.begin(), std::min(global.size(), launch.global.size()), launch.global.begin());
  std::copy_n(local.begin(), std::min(local.size(), launch.local.size()), launch.local.begin());
  with_items_ += std::ranges::count(global, 0) == 0 ? 1 : 0;
  for (Kind& kind : kinds_) {
    if (kind.count > 0 && kind.launch != launch) continue;
    kind = {launch, kind.count + 1};
    return;
  }
  unlisted_++;
}

std::string LaunchLog::text() const {
  if (empty()) return "no launch";
  std::vector<std::string> parts;
  for (const auto& [launch, count] : kinds_) {
    if (count <= 0) break;
    const std::span<const int64_t> global = first_sizes(launch.global, launch.dimensions);
    const std::string entry(launch.entry.begin(), std::ranges::find(launch.entry, '\0'));
    parts.push_back(formatted("{}, global {}{}, local {}{}", one_line(entry), sizes_text(global),
                              std::ranges::count(global, 0) > 0 ? " (no work-item)" : "",
                              sizes_text(first_sizes(launch.local, launch.local_dimensions)),
                              count > 1 ? formatted(" ({} times)", count) : ""));
  }
  if (unlisted_ > 0)
    parts.push_back(
        formatted("and {} more, as only {} different launches are listed", unlisted_, kMostKinds));
  return join(parts, "; ");
}

PageLayout host_matrix_layout(int64_t elements) {
  constexpr int64_t kAlignedFloats = alignof(LaunchLog) / kFloatBytes;
  return {round_up(elements + 2 * kHostMarginFloats, kAlignedFloats) + kLogFloats,
          GuardedEnd::start};
}

LaunchLog& launch_log_in(std::span<float> memory) {
  return *reinterpret_cast<LaunchLog*>(memory.last(kLogFloats).data());
}

}  // namespace sgemm
