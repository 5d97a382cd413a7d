#pragma once

#include <vector>

#include "download/download.h"
#include "download/listing.h"

namespace sgemm::grader {

// The level of a listing at which its students are.
struct ClassLayout {
  Listing listing;
  Platform platform = Platform::none;
  std::vector<Branch> branches;
  bool is_class = true;  // or else all of it is one submission
};

// Goes down through folders and archives that only wrap the class.
ClassLayout find_layout(Listing listing, const Sorting& sorting);

}  // namespace sgemm::grader
