#include "verify/data.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/strings.h"

namespace sgemm {
namespace {

float draw(DataKind kind, uint64_t bits, uint64_t largest_integer) {
  const float sign = (bits & 1) != 0 ? -1.0F : 1.0F;
  const float fraction = float(bits >> 40) * 0x1p-24F;
  const uint64_t choice = (bits >> 1) & 0xFFFFFF;
  switch (kind) {
    case DataKind::positive:
      return 1 - fraction;
    case DataKind::wide:
      return sign * (1 + fraction) * 0x1p-20F * float(uint64_t{1} << choice % 41);
    case DataKind::integers:
      return sign * float(1 + choice % largest_integer);
    case DataKind::counts:
      return float(1 + choice % largest_integer);
    default:
      return 2 * fraction - 1;
  }
}

}  // namespace

std::string_view to_string(DataKind kind) {
  switch (kind) {
    case DataKind::uniform:
      return "uniform";
    case DataKind::positive:
      return "positive";
    case DataKind::wide:
      return "wide";
    case DataKind::integers:
      return "integers";
    case DataKind::counts:
      return "counts";
    case DataKind::file:
      return "file";
  }
  return "";
}

std::string describe(DataKind kind) {
  if (kind == DataKind::integers) return "small integers";
  return kind == DataKind::file ? "data from files" : std::string(to_string(kind)) + " data";
}

DataKind parse_data_kind(std::string_view text) {
  for (const DataKind kind :
       {DataKind::uniform, DataKind::positive, DataKind::wide, DataKind::integers}) {
    if (lowercase(text) == to_string(kind)) return kind;
  }
  throw InputError("--data must be uniform, positive, wide or integers, not " + quote(text));
}

void generate(std::span<float> values, DataKind kind, uint64_t seed, Matrix matrix, int64_t k) {
  // Floats are exact up to 2^24. Past that K, sums of +-1 stay far below it by their random signs.
  const uint64_t largest_integer = k * 9 <= (1 << 24) ? 3 : 1;
  const uint64_t stream = scramble(scramble(seed) + matrix);
  parallel_ranges(std::ssize(values), 10, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; i++)
      values[i] = draw(kind, scramble(stream + i), largest_integer);
  });
}

}  // namespace sgemm
