#include "harness/source/clues.h"

#include <numeric>

#include "engine/manifest/tokens.h"
#include "harness/source/constants.h"

namespace sgemm {

Clues find_clues(std::string_view source) {
  Clues clues;
  for (const auto& [name, value] : find_constants(source).values) clues.numbers.insert(value);
  clues.has_constant_one = clues.numbers.contains(1);
  const std::vector<Token> tokens = tokenize(source);
  for (size_t i = 0; i < tokens.size(); i++) {
    const std::string_view text = tokens[i].text;
    if (const auto number = integer_literal(text)) clues.numbers.insert(*number);
    clues.mentions_local_memory |= is_local_qualifier(tokens[i]);
    clues.uses_global_id |= text == "get_global_id";
    clues.uses_local_size |= text == "get_local_size";
    clues.uses_grid_size |= text == "get_global_size" || text == "get_num_groups";
    const bool names_item =
        text == "get_global_id" || text == "get_local_id" || text.ends_with("_linear_id");
    if (!names_item && text != "get_group_id") continue;
    const std::string_view dimension = i + 2 < tokens.size() ? tokens[i + 2].text : "";
    clues.uses_second_dimension |= dimension != "0";
    clues.uses_local_id[0] |= text == "get_local_id" && dimension == "0";
    clues.uses_local_id[1] |= text == "get_local_id" && dimension == "1";
    clues.uses_items[0] |= names_item && dimension != "1";
    clues.uses_items[1] |= names_item && dimension != "0";
  }
  constexpr int64_t kLargestClue = 2048;
  std::erase_if(clues.numbers, [](int64_t number) { return number < 2 || number > kLargestClue; });
  return clues;
}

std::vector<Shape> probe_shapes(const Clues& clues, const Shape& wanted, bool takes_one_size) {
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
  const Shape square{shape.m, shape.m, shape.m};
  if (takes_one_size && wanted.m == wanted.n && wanted.n == wanted.k) return {square};
  while (shape.m == shape.k) shape.m += unit;
  while (shape.n == shape.m || shape.n == shape.k) shape.n += unit;
  if (wanted.k >= shape.k) return {shape, square};
  return {shape, square, {shape.m, shape.n, wanted.k}};
}

}  // namespace sgemm
