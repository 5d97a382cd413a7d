#pragma once

#include <string>

#include "report/results.h"

// What the tables of `run` and `bench` say of how their rows stand to each other.

namespace sgemm {

bool has_ties(const Results& results);

// Two rows of a shape share a letter just when they are tied. A tie does not pass on from one row
// to the next, so a row may have several, as in "a,b".
std::string tie_letters(const ShapeResults& shape, const Outcome& outcome);

// "flip takes 40% of the time, and mm 60%", or nothing for a single launch.
std::string describe_steps(const Outcome& outcome);

// Explains the letters and the rows that are only reported, if there are any.
std::string row_legend(const Results& results);

}  // namespace sgemm
