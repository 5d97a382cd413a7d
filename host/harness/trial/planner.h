#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/progress.h"
#include "harness/launch/inference.h"
#include "harness/trial/trial.h"

namespace sgemm {

struct Plan {
  Launch launch;
  std::string description;
  std::vector<std::string> notes;
  std::string doubt;                 // why a failure may be the fault of the launch or the driver
  std::optional<Evidence> evidence;  // none if the launch was given
  bool is_misindexed = false;  // it is right only with an input transposed, or the sizes swapped
};

// Decides how a .cl file is launched on each shape: as its manifest says, or by inference.
class Planner {
 public:
  Planner(const Candidate& candidate, const Settings& settings);

  const Variables& constants() const { return constants_; }
  const Clues& clues() const { return clues_; }

  // Throws a KernelFault if the manifest's constraints rule the shape out.
  void require_constraints(const Shape& shape) const;

  // Throws a KernelFault if there is no launch.
  Plan plan(const std::vector<Signature>& signatures, const Shape& shape, Progress& progress);

 private:
  Plan inferred_plan(const std::vector<Launch>& readings, const std::vector<Signature>& signatures,
                     const Shape& shape, Progress& progress);

  const Candidate& candidate_;
  const Settings& settings_;
  Variables constants_;
  Clues clues_;
  // What came of probing, by the shapes that were probed.
  using Probing = std::pair<std::vector<Shape>, std::variant<Inference, KernelFault>>;
  std::vector<Probing> probings_;
};

}  // namespace sgemm
