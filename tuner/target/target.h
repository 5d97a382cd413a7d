#pragma once

#include <string>
#include <vector>

#include "harness/trial/trial.h"
#include "search/space.h"

namespace sgemm {

// What the user has said of the kernel to tune.
struct TargetRequest {
  std::string kernel;  // a file, or the name of a built-in
  Defines defines;     // constants that keep this value
  Defines defaults;    // the original's values of parameters that the file does not define
  Manifest manifest;   // its constraints add to those of the file's manifest
};

// The parameters that stand for a local size which the kernel leaves free.
inline const std::array<std::string, 2> kLocalNames = {"LOCAL_X", "LOCAL_Y"};

// A kernel, with the ways in which it may be changed.
struct TuningTarget {
  Candidate original;
  Variables original_values;   // of the parameters, as far as they are known
  Variables undefined_values;  // of those that the file leaves to the compiler's -D
  std::vector<Axis> axes;
  std::vector<std::string> constraints;
  Variables fixed;                // what constraints may name that no parameter changes
  bool proposed = false;          // sgemm chose the parameters, as nobody gave any
  std::string code_identity;      // changes whenever the code that is timed does
  std::vector<Variables> starts;  // to try before the search's own choices

  void set_axes(const ParameterValues& parameters);
  // Throws InputError for a name in a constraint that is no parameter, not fixed, and none of
  // `others`.
  void require_known_names(Variables others) const;

  // With the constraints that can be tested without the source.
  Space space() const;
  // The rest, which name constants that the source derives from the parameters.
  std::vector<std::string> derived_constraints() const;

  // Whether the kernel has a local size that neither it nor the user has said anything of.
  bool local_is_unsaid() const;

  // `launch` takes the place of what the original's manifest says.
  Candidate configured(const Variables& parameters, const Manifest& launch = {}) const;
};

// Whether it depends on M, N or K.
bool names_a_size(const std::string& expression);

}  // namespace sgemm
