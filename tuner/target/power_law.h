#pragma once

#include <string>
#include <vector>

#include "engine/manifest/expression.h"

namespace sgemm {

// A number as a product of parameters, such as TILE / ROWS or TILE * TILE / 4.
struct PowerLaw {
  std::vector<std::string> above;
  std::vector<std::string> below;
  int64_t numerator = 1;
  int64_t denominator = 1;

  double at(const Variables& parameters) const;
  // In brackets, unless it is one name or number.
  std::string spell() const;
};

// The power laws of a few factors that agree with every example so far.
class PowerLaws {
 public:
  explicit PowerLaws(std::vector<std::string> names) : names_(std::move(names)) {}

  void learn(const Variables& parameters, int64_t value);

  // Simplest first. Empty before the first example, and for a number that follows no such law.
  const std::vector<PowerLaw>& possible() const { return laws_; }

 private:
  std::vector<std::string> names_;
  std::vector<PowerLaw> laws_;
  bool begun_ = false;
};

}  // namespace sgemm
