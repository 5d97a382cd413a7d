#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/manifest/tokens.h"
#include "harness/launch/launch.h"

namespace sgemm {

// The tests that a kernel makes of its sizes alone, such as N >= 512 or K % 4. Two shapes on which
// they all come out alike take the same path through it.
class SizeConditions {
 public:
  SizeConditions(std::string_view source, Launch launch, Variables constants);

  // Whether each of them holds.
  std::vector<bool> on(const Shape& shape) const;

 private:
  void consider(Tokens tokens, std::string_view assigned);
  bool depends_on_sizes(std::string_view name) const;

  Launch launch_;
  Variables constants_;
  std::vector<std::pair<std::string, Expression>> derived_;  // as in: int tiles = K / 16
  std::vector<Expression> conditions_;
};

}  // namespace sgemm
