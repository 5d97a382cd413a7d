#include "base/shape.h"

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

std::string to_string(const Shape& shape) {
  const std::string sizes = formatted("{}x{}x{}", shape.m, shape.n, shape.k);
  return shape.batch == 1 ? sizes : formatted("{} of {}", shape.batch, sizes);
}

std::string element_name(const Shape& shape, Matrix matrix, int64_t index) {
  const int64_t line = index / shape.columns(matrix);
  const std::string name = formatted("{}[{}][{}]", name_of(matrix), line % shape.rows(matrix),
                                     index % shape.columns(matrix));
  return shape.batch == 1 ? name : formatted("{} of product {}", name, line / shape.rows(matrix));
}

int64_t parse_size(std::string_view text, std::string_view name) {
  const auto size = parse_integer(text);
  if (!size || *size < 1 || *size > kMaxSize) {
    throw InputError(
        formatted("{} must be a whole number from 1 to {}, not {}", name, kMaxSize, quote(text)));
  }
  return *size;
}

}  // namespace sgemm
