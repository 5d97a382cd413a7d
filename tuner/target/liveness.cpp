#include "target/liveness.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/source/defines.h"
#include "harness/source/reach.h"

namespace sgemm {
namespace {

constexpr std::string_view kErrorWord = "sgemm_error_directive";

// These two directives become statements, so that the active code shows the ones in force.
std::string with_directives_as_code(std::string_view source) {
  std::string text;
  size_t copied = 0;
  const std::vector<Token> tokens = tokenize(source);
  for (const Tokens line : split_lines(tokens)) {
    const std::string_view directive = directive_of(line);
    if (directive != "error" && directive != "pragma") continue;
    text.append(source.substr(copied, line.front().offset - copied))
        .append(directive == "error" ? std::string(kErrorWord) : spell(line.subspan(1)))
        .append(";");
    copied = line.back().end();
  }
  return text.append(source.substr(copied));
}

// What the kernel comes to under other values of the constants.
class Variants {
 public:
  Variants(std::string_view source, const Manifest& manifest)
      : source_(with_directives_as_code(source)), entry_(manifest.entry) {
    for (const std::string& expression : launch_expressions(manifest)) launch_ += expression + ";";
    const std::vector<Token> code = active_code(source_);
    has_error_ = std::ranges::count(code, kErrorWord, &Token::text) > 0;
    for (const Declaration& each : outermost_declarations(code)) {
      if (manifest.entry.empty() ? each.is_kernel : each.function == manifest.entry)
        kernels_.emplace(each.function);
    }
  }

  // A large file with many switches would take minutes to try in full.
  bool can_afford_more() const { return bytes_read_ < int64_t{8} << 20; }

  // Nothing if the kernel is gone.
  std::optional<std::string> code_with(const Variables& values) {
    bytes_read_ += std::ssize(source_);
    const std::string text = apply_defines(source_, to_defines(values));
    const std::vector<Token> active = active_code(text);
    if (!has_error_ && std::ranges::count(active, kErrorWord, &Token::text) > 0) return {};
    const Reach reach = reach_of(entry_, text, active);
    std::string code;
    bool has_kernel = kernels_.empty();
    for (const Declaration& each : reach.declarations) {
      has_kernel = has_kernel || kernels_.contains(each.function);
      code += spell(each.tokens);
    }
    for (const Definition& each : reach.definitions)
      code += formatted("\n{}={}", each.name, value_text(text, each));
    if (!launch_.empty()) code += substitute(launch_, to_defines(find_constants(text).values));
    return has_kernel ? std::optional(code) : std::nullopt;
  }

  // The `own` value, and the first that gives each other code.
  std::vector<int64_t> distinct(const std::string& name, int64_t own,
                                const std::vector<int64_t>& values, Variables others) {
    others[name] = own;
    std::set<std::optional<std::string>> seen = {std::nullopt, code_with(others)};
    std::vector<int64_t> kept;
    for (const int64_t value : values) {
      others[name] = value;
      if (value == own || seen.insert(code_with(others)).second) kept.push_back(value);
    }
    return kept;
  }

 private:
  std::string source_;
  std::string entry_;
  std::string launch_;  // its expressions
  Identifiers kernels_;
  bool has_error_ = false;  // by a wrong guess at the compiler's own macros
  int64_t bytes_read_ = 0;
};

}  // namespace

ParameterValues without_dead_values(const ParameterValues& switches, std::string_view source,
                                    const Manifest& manifest) {
  const Variables own = find_constants(source).values;
  Variants variants(source, manifest);
  ParameterValues live;
  const auto try_under = [&](const Variables& others) {
    for (const auto& [name, values] : switches) {
      if (live.contains(name)) continue;
      const int64_t value = own.at(name);
      if (!others.empty() && !variants.can_afford_more()) return;
      const std::vector<int64_t> kept =
          variants.can_afford_more() ? variants.distinct(name, value, values, others) : values;
      if (std::ranges::count(kept, value) < std::ssize(kept)) live[name] = kept;
    }
  };
  try_under({});
  // One that is dead as the file stands may come to life in a branch that another switches on.
  for (const auto& [name, values] : ParameterValues(live)) {
    for (const int64_t value : values) {
      if (value != own.at(name)) try_under({{name, value}});
    }
  }
  return live;
}

}  // namespace sgemm
