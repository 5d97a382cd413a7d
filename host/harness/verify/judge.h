#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "harness/verify/data.h"
#include "harness/verify/flaws.h"
#include "harness/verify/inputs.h"
#include "harness/verify/sketch.h"

namespace sgemm {

struct Verdict {
  std::string flaw;             // empty if the result passed
  std::optional<double> error;  // relative Frobenius error against FP64, if finite
  Symptom symptom = Symptom::none;
  FlawMap map;
};

// A course's rule, in place of ours: an element passes if either of its errors is within these.
struct Tolerance {
  double absolute = 0;
  double relative = 0;

  double allowance(double expected) const {
    return std::max(absolute, relative * std::abs(expected));
  }
};

// Checks results for one pair of inputs, which must outlive it. docs/checking.md has the method.
class Judge {
 public:
  // `baseline` is a second opinion on C. It only saves work: where a result differs from it, FP64
  // decides. Throws InputError if the product could overflow FP32.
  Judge(const Inputs& inputs, DataKind kind, std::vector<float> baseline,
        std::optional<Tolerance> given = {});

  DataKind data_kind() const { return kind_; }

  // `poison` is what C held before the launch.
  Verdict judge(std::span<const float> c, float poison) const;

 private:
  void measure_inputs();
  Flaws find_flaws(std::span<const float> c, float poison) const;
  void check_element(int64_t index, float actual, Flaws& flaws) const;
  bool near_baseline(int64_t index, double difference) const;
  double largest_magnitude(int64_t index) const;
  double precision_limit() const;

  Inputs inputs_;
  DataKind kind_;
  std::vector<float> baseline_;
  std::optional<Tolerance> given_;
  Sketch sketch_;
  double norm_;                 // of AB
  double tolerance_;            // for an element, as a share of the sum of |a||b|
  std::vector<float> a_norms_;  // of each row
  std::vector<float> b_norms_;  // of each column
};

}  // namespace sgemm
