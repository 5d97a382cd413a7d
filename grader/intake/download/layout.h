#pragma once

#include <vector>

#include "intake/download/download.h"
#include "intake/download/listing.h"

namespace sgemm::grader {

// The level of a listing at which its students are.
struct ClassLayout {
  Listing listing;
  Platform platform = Platform::none;
  std::vector<Branch> branches;
  bool is_class = true;            // or else all of it is one submission
  std::vector<Stray> passed_over;  // a skeleton, and what lies outside the class
};

// What the platform's rule makes of a name. The roster decides where there are two readings.
std::optional<Label> read_label(Platform platform, const std::string& name,
                                const DownloadOptions& options);

// Goes down through folders and archives that only wrap the class. Throws InputError if it is
// unclear whether the listing is a class.
ClassLayout find_layout(Listing listing, const DownloadOptions& options);

}  // namespace sgemm::grader
