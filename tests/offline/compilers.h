#pragma once

#include <string>

#include "engine/manifest/expression.h"

// AMD's and Intel's compilers, which need no GPU.

// Of all the kernels in a file; each figure is the largest.
struct Compiled {
  std::string fault;    // empty if there was none
  bool spills = false;  // or keeps a private array in memory
  int64_t registers = 0;
  int64_t wave_items = 0;
  int64_t local_bytes = 0;
};

// `target` is one of AMD's, such as gfx90a, or of Intel's, such as acm-g10.
Compiled compile_for(const std::string& target, const std::string& source,
                     const sgemm::Variables& defines = {});
