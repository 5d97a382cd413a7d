#pragma once

#include <string>
#include <vector>

#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// Gives each submission a sandbox of its own, and vouches for the machine. Any thread may use it.
class SandboxPool {
 public:
  // `confinement` has all but the scratch folder and the limits. Throws MachineError unless a right
  // kernel passes in such a sandbox, and assembly does not.
  SandboxPool(Settings settings, Confinement confinement, const Rubric& rubric);

  // Makes the sandbox's folder if need be, with a copy of what the driver has cached for us.
  Settings sandbox_for(const std::string& key) const;
  void release(const std::string& key) const;

  // Throws MachineError if the machine can no longer run a right kernel: to be asked before a crash
  // or a hang is held against a student.
  void vouch(const std::string& key) const;

  // Throws MachineError unless Oclgrind clears a right kernel, and finds a race, in a sandbox.
  void require_working_oclgrind() const;

  // Throws MachineError if the driver cuts loops short: host code's own launches are not watched.
  void require_whole_loops() const;

 private:
  Settings in_folder(const std::string& name) const;
  void pass_known_kernel(const Settings& sandbox) const;
  void refuse_assembly(const Settings& sandbox) const;

  Settings settings_;
  Confinement confinement_;
  ProcessReaper reaper_;
};

}  // namespace sgemm::grader
