#include "harness/trial/trial.h"

#include <algorithm>
#include <random>

#include "base/digest.h"
#include "base/format.h"

namespace sgemm {

std::string source_key(const Candidate& candidate) {
  std::vector<std::string> parts = candidate.source.files;
  parts.push_back(format_manifest(candidate.manifest));
  for (const SourceLine& line : candidate.source.lines)
    parts.push_back(formatted("{}:{}:{}", line.file, line.number, line.text));
  return digest(parts);
}

std::string Trial::key() const {
  std::vector<std::string> parts = {
      candidate->name, source_key(*candidate), format_manifest(to_manifest(launch)),
      formatted("{} {} {} {} {}", to_string(workload.shape), to_string(workload.data),
                workload.seed, workload.transposed[kA], workload.transposed[kB])};
  for (const auto& [name, value] : candidate->defines) parts.insert(parts.end(), {name, value});
  return digest(parts);
}

uint64_t secret_seed() {
  std::random_device source;
  return uint64_t{source()} << 32 | source();
}

Shape shrink(const Shape& shape, int64_t unit) {
  const auto side = [&](int64_t size) { return size < 2 * unit ? size : unit + size % unit; };
  return {side(shape.m), side(shape.n), side(shape.k), std::min(shape.batch, unit / 64)};
}

}  // namespace sgemm
