#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// A temporary folder that goes with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return folder_ / name; }
  // Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

std::string slurp(const std::string& path);
std::string fixture(const std::string& name);
std::string sgemm_program();
