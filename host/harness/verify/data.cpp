#include "harness/verify/data.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/strings.h"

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

// In the order of DataKind.
constexpr auto kDataNames = std::to_array<std::string_view>(
    {"uniform",   "positive",    "wide",           "integers",   "counts",
     "file",      "normal",      "relu",           "gelu",       "masked",
     "outliers",  "softmax",     "causal-softmax", "pruned",     "sparse",
     "lower",     "lower-upper", "upper-upper",    "log-normal", "gaussian-kernel",
     "subnormal", "one-hot"});
static_assert(kDataNames.size() == size_t(DataKind::one_hot) + 1);

bool can_be_asked_for(DataKind kind) { return kind != DataKind::counts && kind != DataKind::file; }

}  // namespace

std::string_view to_string(DataKind kind) { return kDataNames.at(size_t(kind)); }

std::string describe(DataKind kind) {
  if (kind == DataKind::integers) return "small integers";
  return kind == DataKind::file ? "data from files" : std::string(to_string(kind)) + " data";
}

std::string data_kind_names() {
  std::vector<std::string> names;
  for (size_t i = 0; i < kDataNames.size(); i++) {
    if (can_be_asked_for(DataKind(i))) names.emplace_back(kDataNames[i]);
  }
  return join(names, ", ");
}

DataKind parse_data_kind(std::string_view text) {
  for (size_t i = 0; i < kDataNames.size(); i++) {
    if (can_be_asked_for(DataKind(i)) && lowercase(text) == kDataNames[i]) return DataKind(i);
  }
  throw InputError("--data must be one of " + data_kind_names() + ", and not " + quote(text));
}

void generate(std::span<float> values, DataKind kind, uint64_t seed, Matrix matrix,
              const Shape& shape) {
  const uint64_t stream = scramble(scramble(seed) + matrix);
  if (kind >= DataKind::normal) return generate_real(values, kind, stream, matrix, shape);
  // Floats are exact up to 2^24. Past that K, sums of +-1 stay far below it by their random signs.
  const uint64_t largest_integer = shape.k * 9 <= (1 << 24) ? 3 : 1;
  parallel_ranges(std::ssize(values), 10, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; i++)
      values[i] = draw(kind, scramble(stream + i), largest_integer);
  });
}

}  // namespace sgemm
