#include "engine/manifest/expression.h"

#include "base/error.h"
#include "support/property.h"

using namespace sgemm;

TEST_CASE("expressions follow C") {
  const auto value = [](const char* text) { return evaluate(text, {{"M", 100}, {"TILE", 32}}); };
  CHECK(value("ceil_div(M, TILE) * TILE / 4") == 32);
  CHECK(value("2 + 3 * 4 - 10 / 3 % 2") == 13);
  CHECK(value("100 - 10 - 1") == 89);
  CHECK(value("-7 / 2") == -3);
  CHECK(value("ceil_div(-7, 2)") == -3);
  CHECK(value("1 << 2 + 1 | 0x10 ^ 010 & 15u") == 24);
  CHECK(value("min(M, 7) + max(M, 7) + !M + ~0") == 106);
  CHECK(value("M > 200 ? 1 : M >= 100 ? 2 : 3") == 2);
  CHECK(value("3 > 2 > 1") == 0);
  CHECK(value("7 // 2") == 7);
  CHECK(value("0 && 1 / 0") == 0);
  CHECK(value("1 || 1 / 0") == 1);
}

TEST_CASE("comparisons agree with C++") {
  check_property(100, [] {
    const int64_t a = pick(-2, 2);
    const int64_t b = pick(-2, 2);
    const auto holds = [&](const char* text) { return evaluate(text, {{"a", a}, {"b", b}}) == 1; };
    RC_ASSERT(holds("a < b") == (a < b) && holds("a <= b") == (a <= b) &&
              holds("a == b") == (a == b));
    RC_ASSERT(holds("a > b") == (a > b) && holds("a >= b") == (a >= b) &&
              holds("a != b") == (a != b));
  });
}

TEST_CASE("a mistake is pointed at") {
  CHECK_THROWS_WITH(evaluate("M / TIEL", {{"M", 1}}),
                    "unknown name 'TIEL'; there are M\n  M / TIEL\n      ^");
  CHECK_THROWS_WITH(evaluate("4 / (2 - 2)", {}), "division by zero\n  4 / (2 - 2)\n    ^");
  CHECK_THROWS_WITH(evaluate("(1 + 2", {}), Has("expected ')'"));
  CHECK_THROWS_WITH(evaluate("16 16", {}), Has("expected an operator"));
  CHECK_THROWS_WITH(evaluate("1.5", {}), Has("whole number"));
  CHECK_THROWS_WITH(evaluate("ceil(3)", {}), Has("unknown function"));
  CHECK_THROWS_WITH(evaluate("(1 << 62) * 2", {}), Has("overflow"));
  CHECK_THROWS_WITH(evaluate(std::string(100000, '('), {}), Has("tokens"));
}

TEST_CASE("any text gives a value or an InputError") {
  check_property(2000, [] {
    const std::vector<std::string> parts = {"1",  "0",  "9223372036854775807",
                                            "M",  "(",  ")",
                                            "-",  "*",  "/",
                                            "%",  "<<", "?",
                                            ":",  ",",  "min",
                                            "\"", "\\"};
    std::string text;
    for (int64_t i = pick(0, 7); i > 0; i--) text += parts[pick(0, std::ssize(parts) - 1)] + " ";
    try {
      RC_ASSERT(evaluate("(" + text + ") * 0", {{"M", -1}}) == 0 ||
                text.find(')') != std::string::npos);
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).ends_with('^'));
    }
  });
}

TEST_CASE("lists split at commas outside brackets") {
  CHECK(split_expressions("ceil_div(M, 8), N") == std::vector<std::string>{"ceil_div(M, 8)", "N"});
}
