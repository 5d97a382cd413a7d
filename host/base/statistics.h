#pragma once

#include <vector>

namespace sgemm {

// Each of these needs at least one value.

// Interpolates between neighbours, as NumPy does.
double quantile(std::vector<double> values, double fraction);
double median(const std::vector<double>& values);
double geometric_mean(const std::vector<double>& values);

// The interquartile range over the median.
double relative_spread(const std::vector<double>& values);

// Half the width of the median's 95% confidence interval, over the median. It comes from order
// statistics, so it assumes nothing about the distribution.
double median_uncertainty(const std::vector<double>& values);

}  // namespace sgemm
