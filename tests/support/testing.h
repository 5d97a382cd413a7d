#pragma once

#include <cstdlib>
#include <string>

// Debian 12 has Catch2 version 2, and Ubuntu 24.04 version 3.
#if SGEMM_CATCH_VERSION >= 3
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
inline auto Has(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
#else
#include <catch2/catch.hpp>
inline auto Has(const std::string& part) { return Catch::Matchers::Contains(part); }
#endif

// CI has all that the tests need, so there a skip is a failure.
inline void say_skipped(const std::string& what) {
  if (getenv("SGEMM_TEST_NO_SKIPS") != nullptr) FAIL("This may not be skipped: " << what);
  WARN("SKIPPED " << what);
}
