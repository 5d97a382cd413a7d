#include "support/scratch.h"

#include <cstdlib>
#include <stdexcept>

#include "base/files.h"

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "sgemm-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((folder_ / name).parent_path());
  sgemm::write_file(path(name), {bytes});
  return path(name);
}

std::string slurp(const std::string& path) { return sgemm::read_file(path, 1 << 30); }

std::string fixture(const std::string& name) {
  if (!fs::exists("tests/fixtures"))
    throw std::runtime_error("run the tests from the source tree's root");
  return "tests/fixtures/" + name;
}

std::string sgemm_program() { return fs::read_symlink("/proc/self/exe").parent_path() / "sgemm"; }
