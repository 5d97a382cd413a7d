#include "kernel/clues.h"

#include <numeric>

#include "core/arithmetic.h"
#include "kernel/constants.h"
#include "kernel/tokens.h"

namespace sgemm {

Clues find_clues(std::string_view source) {
  Clues clues;
  for (const auto& [name, value] : find_constants(source).values) clues.numbers.insert(value);
  const std::vector<Token> tokens = tokenize(source);
  for (size_t i = 0; i < tokens.size(); i++) {
    const std::string_view text = tokens[i].text;
    if (const auto number = integer_literal(text)) clues.numbers.insert(*number);
    clues.uses_global_id |= text == "get_global_id";
    clues.uses_local_size |= text == "get_local_size";
    clues.uses_grid_size |= text == "get_global_size" || text == "get_num_groups";
    if (text == "get_global_id" || text == "get_local_id" || text == "get_group_id") {
      clues.uses_second_dimension |= i + 2 >= tokens.size() || tokens[i + 2].text != "0";
    }
  }
  constexpr int64_t kLargestClue = 2048;
  std::erase_if(clues.numbers, [](int64_t number) { return number < 2 || number > kLargestClue; });
  return clues;
}

Shape probe_shape(const Clues& clues, const Shape& wanted, bool takes_one_size) {
  constexpr int64_t kLargestTile = 256;
  constexpr int64_t kLargestUnit = 400;
  int64_t unit = 16;
  for (auto number = clues.numbers.rbegin(); number != clues.numbers.rend(); ++number) {
    // One more than a power of two is padding, and one less is a mask.
    const bool tile = *number <= kLargestTile && (*number % 2 == 0 || *number % 5 == 0);
    if (tile && std::lcm(unit, *number) <= kLargestUnit) unit = std::lcm(unit, *number);
  }
  while (unit < 96) unit *= 2;

  const auto size = [&](int64_t units, int64_t wanted_size) {
    for (const int64_t number : clues.numbers) {
      if (number <= wanted_size && number >= units * unit) units = number / unit + 1;
    }
    return units * unit;
  };
  Shape shape{size(3, wanted.m), size(5, wanted.n), size(2, wanted.k)};
  if (takes_one_size && wanted.m == wanted.n && wanted.n == wanted.k)
    return {shape.m, shape.m, shape.m};
  while (shape.m == shape.k) shape.m += unit;
  while (shape.n == shape.m || shape.n == shape.k) shape.n += unit;
  return shape;
}

}  // namespace sgemm
