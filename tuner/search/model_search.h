#pragma once

#include "search/search.h"

namespace sgemm {

// Bayesian optimisation: takes the point with the highest expected improvement, by a model of the
// times so far, weighted by its chance to be right, by a model of the failures so far.
std::unique_ptr<Search> make_model_search(const Space& space, uint64_t seed, Search::Screen screen);

}  // namespace sgemm
