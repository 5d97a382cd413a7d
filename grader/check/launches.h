#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "check/checker.h"

namespace sgemm::grader {

// The launches under which a submission could be right. Each is inferred when it is first needed.
class Launches {
 public:
  // Throws a KernelFault if the kernel does not build, or has no launch for `main_shape`. None of
  // the launches is of a kernel that is `passed_over`.
  Launches(Checker& checker, const Shape& main_shape, std::set<std::string> passed_over = {});

  const Plan& plan() const { return plan_; }
  // Its sizes differ, and are multiples of every tile that the kernel may have.
  const Shape& regular_shape() const { return regular_; }

  // The plan's, unless the kernel changes its path between the two shapes.
  Launch first_for(const Shape& shape);

  // Another kernel of the file that passes on the shape.
  std::optional<Launch> rescue(const Shape& shape);

  // The same launch at each other local size of the fixed set at which it is right, if the kernel
  // leaves that free.
  std::vector<Launch> resized(const Launch& launch);

  // The file's other kernels that are right on some shape.
  std::vector<Launch> other_entries();

 private:
  Plan plan_for(const Shape& shape);
  std::vector<std::string> multiplying();
  std::vector<Pair> free_sizes(const Launch& launch) const;
  std::optional<Launch> infer(const std::string& entry, const std::optional<Pair>& local);

  Checker& checker_;
  KernelExecutor& executor_;
  std::set<std::string> passed_over_;
  Shape main_shape_;
  Plan plan_;
  Shape regular_;
  std::vector<std::pair<Shape, Launch>> by_path_;
  std::map<std::pair<std::string, std::optional<Pair>>, std::optional<Launch>> inferred_;
};

}  // namespace sgemm::grader
