#include "harness/source/constants.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/strings.h"

namespace sgemm {
namespace {

// One that we do not know, though the compiler may define it.
bool is_compilers_macro(const Token& token) {
  return std::ranges::any_of(std::array{"__", "cl_", "CL_", "FP_FAST_"},
                             [&](const char* start) { return token.text.starts_with(start); });
}

// The body of a kernel, as a place in the source.
struct KernelBody {
  std::string_view name;
  size_t begin = 0;
  size_t end = 0;

  bool holds(size_t offset) const { return begin < offset && offset < end; }
};

std::vector<KernelBody> kernel_bodies(Tokens code) {
  std::vector<KernelBody> bodies;
  bool is_kernel = false;
  std::string_view name;
  for (size_t i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    if (text == "(" && i > 0 && code[i - 1].text != "__attribute__") name = code[i - 1].text;
    const Tokens skipped = text == "(" || text == "{" ? bracketed(code.subspan(i)) : Tokens();
    if (text == "{" && is_kernel) bodies.push_back({name, code[i].offset, skipped.back().end()});
    is_kernel = text == "__kernel" || text == "kernel" || (is_kernel && text != "{" && text != ";");
    if (!skipped.empty()) i += skipped.size() - 1;
  }
  return bodies;
}

class ConstantFinder {
 public:
  // Returns the active code.
  std::vector<Token> preprocess(Tokens tokens) {
    std::vector<Token> code;
    for (const Tokens line : split_lines(tokens)) {
      if (!directive_of(line).empty()) {
        follow_directive(directive_of(line), line.subspan(2));
      } else if (active()) {
        code.insert(code.end(), line.begin(), line.end());
      }
    }
    return code;
  }

  Constants run(Tokens tokens, std::string_view entry) {
    const std::vector<Token> code = preprocess(tokens);
    const std::vector<KernelBody> kernels = kernel_bodies(code);
    const auto own = std::ranges::find(kernels, entry, &KernelBody::name);
    if (own != kernels.end()) keep_macros_of(*own);
    find_declarations(code);
    if (own != kernels.end()) keep_declarations_of(*own, kernels);
    find_typedefs(code);
    for (const auto& [name, body] : macros_) {
      if (const auto value = value_of(body)) found_.values[std::string(name)] = *value;
    }
    std::ranges::sort(found_.definitions,
                      [](const Definition& a, const Definition& b) { return a.begin < b.begin; });
    return found_;
  }

 private:
  struct Branch {
    bool active;
    bool settled;  // no later branch of this #if can be taken
    bool guessed;  // it depends on the compiler's own macros
  };
  // An active #define, and where an #undef or another #define ends it.
  struct Lifetime {
    size_t definition;
    Tokens body;
    size_t end = SIZE_MAX;
  };

  bool active() const { return branches_.empty() || branches_.back().active; }
  bool may_be_active() const {
    return std::ranges::all_of(
        branches_, [](const Branch& branch) { return branch.active || branch.guessed; });
  }

  bool is_guessed(Tokens tokens) const {
    return std::ranges::any_of(tokens, [&](const Token& token) {
      return is_compilers_macro(token) || guessed_macros_.contains(token.text);
    });
  }

  void end_macro(const Token& name) {
    macros_.erase(name.text);
    std::vector<Lifetime>& lifetimes = lifetimes_[name.text];
    if (!lifetimes.empty()) lifetimes.back().end = std::min(lifetimes.back().end, name.offset);
  }

  // A file with several kernels may define a name anew for each.
  void keep_macros_of(const KernelBody& kernel) {
    const auto reaches = [&](const Lifetime& life) {
      return found_.definitions[life.definition].begin < kernel.end && life.end > kernel.begin;
    };
    for (const auto& [name, lifetimes] : lifetimes_) {
      if (std::ranges::none_of(lifetimes, reaches)) continue;
      for (const Lifetime& life : lifetimes) {
        if (reaches(life)) {
          macros_[name] = life.body;
        } else {
          found_.definitions[life.definition].switch_off();
        }
      }
    }
  }

  void keep_declarations_of(const KernelBody& own, const std::vector<KernelBody>& kernels) {
    const auto is_anothers = [&](size_t index) {
      const size_t place = found_.definitions[index].begin;
      return !own.holds(place) && std::ranges::any_of(kernels, [&](const KernelBody& kernel) {
        return kernel.holds(place);
      });
    };
    Variables kept;
    for (const auto& [index, value] : declared_) {
      const std::string& name = found_.definitions[index].name;
      if (!is_anothers(index)) found_.values[name] = kept[name] = value;
    }
    for (const auto& [index, value] : declared_) {
      Definition& definition = found_.definitions[index];
      if (is_anothers(index) && kept.contains(definition.name)) definition.switch_off();
    }
  }

  void follow_directive(std::string_view directive, Tokens rest) {
    if ((directive == "define" || directive == "undef") && !rest.empty() &&
        (is_guessed(rest) || std::ranges::any_of(branches_, &Branch::guessed)))
      guessed_macros_.insert(rest[0].text);
    if (directive == "if" || directive == "ifdef" || directive == "ifndef") {
      branches_.push_back({false, !active(), !active() && may_be_active()});
    }
    if (directive == "endif") {
      if (!branches_.empty()) branches_.pop_back();
    } else if (directive.starts_with("if") || directive == "elif" || directive == "else") {
      if (branches_.empty()) return;
      Branch& branch = branches_.back();
      branch.active = !branch.settled && holds(directive, rest);
      branch.settled = branch.settled || branch.active;
      branch.guessed = branch.guessed || is_guessed(rest) ||
                       (directive.ends_with("if") && !value_of(rest, true));
    } else if (directive == "define" && !rest.empty()) {
      define(rest[0], rest.subspan(1));
    } else if (directive == "undef" && !rest.empty() && active()) {
      end_macro(rest[0]);
    }
  }

  bool holds(std::string_view directive, Tokens condition) const {
    if (directive == "else") return true;
    if (condition.empty()) return false;
    if (directive == "ifdef") return macros_.contains(condition[0].text);
    if (directive == "ifndef") return !macros_.contains(condition[0].text);
    return value_of(condition, true).value_or(0) != 0;
  }

  void define(const Token& name, Tokens body) {
    found_.definitions.push_back(
        {std::string(name.text), body.empty() ? name.end() : body[0].offset,
         body.empty() ? name.end() : body.back().end(), active(), may_be_active()});
    if (!active()) return;
    end_macro(name);
    macros_[name.text] = body;
    lifetimes_[name.text].push_back({found_.definitions.size() - 1, body});
  }

  // Finds NAME = VALUE in `const int ...;` and in `enum {...}`.
  void find_declarations(Tokens code) {
    static const std::set<std::string_view> integers = {"int",   "uint",   "unsigned", "long",
                                                        "ulong", "size_t", "short",    "ushort"};
    bool constant = false;
    bool integer = false;
    bool enumeration = false;
    for (size_t i = 0; i + 2 < code.size(); i++) {
      const std::string_view text = code[i].text;
      constant = constant || text == "const" || text == "constant" || text == "__constant";
      integer = integer || integers.contains(text);
      enumeration = enumeration || text == "enum";
      if (text == ";" || text == "(" || text == "{" || text == "}") constant = integer = false;
      if (text == ";" || text == "}") enumeration = false;
      if (((constant && integer) || enumeration) && is_identifier(text) &&
          code[i + 1].text == "=") {
        const Tokens value = initializer(code.subspan(i + 2));
        if (const auto number = value_of(value)) {
          declared_[found_.definitions.size()] = *number;
          found_.definitions.push_back({std::string(text), value[0].offset, value.back().end()});
          found_.values[std::string(text)] = *number;
        }
        i += 1 + value.size();
      }
    }
  }

  void find_typedefs(Tokens code) {
    bool inside = false;
    for (size_t i = 0; i < code.size(); i++) {
      if (inside && code[i].text == ";" && i >= 2) {
        found_.typedefs[std::string(code[i - 1].text)] = code[i - 2].text;
      }
      inside = (inside || code[i].text == "typedef") && code[i].text != ";" && code[i].text != "{";
    }
  }

  static Tokens initializer(Tokens rest) {
    size_t end = 0;
    for (int depth = 0; end < rest.size(); end++) {
      const std::string_view text = rest[end].text;
      if (text == ";" || text == "}" || (text == "," && depth == 0)) break;
      depth += int{text == "("} - int{text == ")"};
    }
    return rest.first(end);
  }

  std::optional<int64_t> value_of(Tokens tokens, bool in_condition = false) const {
    std::string text;
    int budget = 500;  // ends macros that recur or explode
    if (!expand(tokens, in_condition, budget, text)) return std::nullopt;
    return try_evaluate(text, found_.values);
  }

  bool expand(Tokens tokens, bool in_condition, int& budget, std::string& text) const {
    for (size_t i = 0; i < tokens.size(); i++) {
      if (--budget < 0) return false;
      const std::string_view word = tokens[i].text;
      if (in_condition && word == "defined") {
        const bool bracketed = i + 1 < tokens.size() && tokens[i + 1].text == "(";
        i += bracketed ? 2 : 1;
        text += i < tokens.size() && macros_.contains(tokens[i].text) ? "1 " : "0 ";
        i += bracketed ? 1 : 0;
      } else if (const auto macro = macros_.find(word); macro != macros_.end()) {
        if (!expand(macro->second, in_condition, budget, text)) return false;
      } else {
        text.append(in_condition && is_identifier(word) ? "0" : word).append(" ");
      }
    }
    return true;
  }

  std::vector<Branch> branches_;
  std::map<std::string_view, Tokens> macros_;
  std::map<std::string_view, std::vector<Lifetime>> lifetimes_;
  std::map<size_t, int64_t> declared_;  // by their place among the definitions
  std::set<std::string_view> guessed_macros_;
  Constants found_;
};

}  // namespace

Constants find_constants(std::string_view source, std::string_view entry) {
  return ConstantFinder().run(tokenize(source), entry);
}

std::vector<Token> active_code(std::string_view source) {
  return ConstantFinder().preprocess(tokenize(source));
}

std::optional<Token> lone_number(std::string_view value) {
  std::vector<Token> tokens = tokenize(value);
  std::erase_if(tokens, [](const Token& token) { return token.text == "(" || token.text == ")"; });
  if (tokens.size() != 1 || !integer_literal(tokens[0].text)) return std::nullopt;
  return tokens[0];
}

bool mentions(std::string_view source, std::string_view name) {
  const std::vector<Token> tokens = tokenize(source);
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.text == name; });
}

}  // namespace sgemm
