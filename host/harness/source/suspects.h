#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/source/outline.h"
#include "harness/source/source.h"

// Where in a kernel's text a classic mistake lies. Each gives null if it is not there, or in doubt.

namespace sgemm {

// "kernel.cl:4", or "" for no token. `text` holds the token, and is the source's with any defines.
std::string place_of(const Token* token, std::string_view text, const Source& source);

// The first sum in which a work-group's offset, or a loop's, is counted twice. `sizes` are the
// kernel's integer parameters.
const Token* doubled_offset(const Outline& body, const std::set<std::string_view>& sizes);

// Where an index into the matrix is multiplied by this size.
const Token* stride_in(const Outline& body, std::string_view matrix, std::string_view size);

// Where the matrix, and none of the others, gets its work-group's offset.
const Token* own_offset(const Outline& body, std::string_view matrix,
                        const std::vector<std::string_view>& others);

// What ends the one loop that runs up to this size.
const Token* loop_bound(const Outline& body, std::string_view size);

// The first read of the matrix, which may be a +=.
const Token* first_read(const Outline& body, std::string_view matrix);

// The declaration of the first variable to which products are added.
const Token* first_sum(const Outline& body);

// The declaration of a variable that is added to before anything sets it.
const Token* unset_sum(const Outline& body);

// A return that depends on the work-item, and has a barrier after it.
const Token* return_before_barrier(const Outline& body);

}  // namespace sgemm
