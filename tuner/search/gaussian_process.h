#pragma once

#include <memory>
#include <vector>

#include "search/space.h"

namespace sgemm {

struct Prediction {
  double mean = 0;
  double deviation = 0;
};

// Regression over the points of a space. It learns how much each axis matters, and whether its
// values act smoothly or each in its own way.
class GaussianProcess {
 public:
  explicit GaussianProcess(const std::vector<Axis>& axes);
  ~GaussianProcess();

  // Needs a point. `steps` of gradient ascent go on from the weights that the last fit left.
  void fit(const std::vector<Point>& points, const std::vector<double>& values, int steps);
  std::vector<Prediction> predict(const std::vector<Point>& points) const;

 private:
  class Model;  // keeps Eigen, which is slow to compile, in one file
  std::unique_ptr<Model> model_;
};

}  // namespace sgemm
