#include "kernel/constants.h"

#include <algorithm>
#include <optional>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "kernel/tokens.h"

namespace sgemm {
namespace {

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

  Constants run(Tokens tokens) {
    const std::vector<Token> code = preprocess(tokens);
    find_declarations(code);
    find_typedefs(code);
    for (const auto& [name, body] : macros_) {
      if (const auto value = value_of(body)) found_.values[std::string(name)] = *value;
    }
    std::sort(found_.definitions.begin(), found_.definitions.end(),
              [](const Definition& a, const Definition& b) { return a.begin < b.begin; });
    return found_;
  }

 private:
  struct Branch {
    bool active;
    bool settled;  // no later branch of this #if can be taken
  };

  bool active() const { return branches_.empty() || branches_.back().active; }

  void follow_directive(std::string_view directive, Tokens rest) {
    if (directive == "if" || directive == "ifdef" || directive == "ifndef") {
      branches_.push_back({false, !active()});
    }
    if (directive == "endif") {
      if (!branches_.empty()) branches_.pop_back();
    } else if (directive.starts_with("if") || directive == "elif" || directive == "else") {
      if (branches_.empty()) return;
      Branch& branch = branches_.back();
      branch.active = !branch.settled && holds(directive, rest);
      branch.settled = branch.settled || branch.active;
    } else if (directive == "define" && !rest.empty()) {
      define(rest[0], rest.subspan(1));
    } else if (directive == "undef" && !rest.empty() && active()) {
      macros_.erase(rest[0].text);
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
    found_.definitions.push_back({std::string(name.text),
                                  body.empty() ? name.end() : body[0].offset,
                                  body.empty() ? name.end() : body.back().end(), active()});
    if (active()) macros_[name.text] = body;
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
    try {
      return evaluate(text, found_.values);
    } catch (const InputError&) {
      return std::nullopt;
    }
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
  Constants found_;
};

// A number in place of a number keeps the old one's brackets, and its type's suffix.
std::string in_style_of(std::string_view old_value, const std::string& value) {
  const auto number = lone_number(old_value);
  if (!number || !parse_integer(value)) return value;
  const size_t digits = number->text.find_last_not_of("uUlL") + 1;
  return std::string(old_value).replace(number->offset, digits, value);
}

std::string replace_values(std::string_view source, const Defines& defines) {
  std::string result;
  size_t copied = 0;
  for (const Definition& definition : find_constants(source).definitions) {
    const auto define = defines.find(definition.name);
    if (define == defines.end() || definition.begin < copied) continue;
    result += source.substr(copied, definition.begin - copied);
    if (result.ends_with(definition.name)) result += ' ';
    const std::string_view old_value =
        source.substr(definition.begin, definition.end - definition.begin);
    result += contains(old_value, "\n") ? define->second : in_style_of(old_value, define->second);
    for (const char c : old_value) {
      if (c == '\n') result += " \\\n";
    }
    copied = definition.end;
  }
  return result.append(source.substr(copied));
}

}  // namespace

Constants find_constants(std::string_view source) { return ConstantFinder().run(tokenize(source)); }

std::vector<Token> active_code(std::string_view source) {
  return ConstantFinder().preprocess(tokenize(source));
}

void add_define(std::string_view text, Defines& defines) {
  const size_t equals = text.find('=');
  const std::string name(text.substr(0, equals));
  if (!is_identifier(name) || contains(text, "\n"))
    throw InputError("-D takes NAME=VALUE, not " + quote(text));
  defines[name] = equals == std::string_view::npos ? "1" : text.substr(equals + 1);
}

Defines to_defines(const Variables& variables) {
  Defines defines;
  for (const auto& [name, value] : variables) defines[name] = std::to_string(value);
  return defines;
}

std::optional<Token> lone_number(std::string_view value) {
  std::vector<Token> tokens = tokenize(value);
  std::erase_if(tokens, [](const Token& token) { return token.text == "(" || token.text == ")"; });
  if (tokens.size() != 1 || !integer_literal(tokens[0].text)) return std::nullopt;
  return tokens[0];
}

std::string apply_defines(std::string_view source, const Defines& defines) {
  // One define can switch on the branch that holds another's definition, or switch it off. So each
  // round starts from the original, with the names that the last round left undefined.
  Defines ahead;
  std::string result;
  for (size_t round = 0; round <= 2 * defines.size(); round++) {
    std::string prelude;
    for (const auto& [name, value] : ahead) {
      prelude.append("#define ").append(name).append(" ").append(value).append("\n");
    }
    if (!prelude.empty()) prelude += "#line 1\n";
    result = replace_values(prelude + std::string(source), defines);
    Defines missing = defines;
    for (const Definition& definition : find_constants(result).definitions) {
      if (definition.active && definition.begin >= prelude.size()) missing.erase(definition.name);
    }
    if (missing == ahead) break;
    ahead = missing;
  }
  return result;
}

std::string substitute(std::string_view expression, const Defines& values) {
  std::string result;
  size_t copied = 0;
  for (const Token& token : tokenize(expression)) {
    const auto value = values.find(std::string(token.text));
    if (value == values.end()) continue;
    result.append(expression.substr(copied, token.offset - copied)).append(value->second);
    copied = token.end();
  }
  return result.append(expression.substr(copied));
}

bool mentions(std::string_view source, std::string_view name) {
  const std::vector<Token> tokens = tokenize(source);
  return std::any_of(tokens.begin(), tokens.end(),
                     [&](const Token& token) { return token.text == name; });
}

}  // namespace sgemm
