#include "harness/source/defines.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

// A number in place of a number keeps the old one's brackets, and its type's suffix.
std::string in_style_of(std::string_view old_value, const std::string& value) {
  const auto number = lone_number(old_value);
  if (!number || !parse_integer(value)) return value;
  const size_t digits = number->text.find_last_not_of("uUlL") + 1;
  return std::string(old_value).replace(number->offset, digits, value);
}

// What takes the place of the definition's value, on as many lines.
std::string new_value(std::string_view source, const Definition& definition,
                      const std::string& value) {
  std::string text = source.substr(0, definition.begin).ends_with(definition.name) ? " " : "";
  const std::string_view old_value =
      source.substr(definition.begin, definition.end - definition.begin);
  text += contains(old_value, "\n") ? value : in_style_of(old_value, value);
  for (const char c : old_value) {
    if (c == '\n') text += " \\\n";
  }
  return text;
}

std::string replace_values(std::string_view source, const Defines& defines) {
  std::string result;
  size_t copied = 0;
  for (const Definition& definition : find_constants(source).definitions) {
    const auto define = defines.find(definition.name);
    if (define == defines.end() || definition.begin < copied) continue;
    result.append(source.substr(copied, definition.begin - copied))
        .append(new_value(source, definition, define->second));
    copied = definition.end;
  }
  return result.append(source.substr(copied));
}

struct Defined {
  std::string prelude;  // which defines the names that the file lacks
  std::string text;
};

Defined define_everywhere(std::string_view source, const Defines& defines) {
  // One define can switch on the branch that holds another's definition, or switch it off. So each
  // round starts from the original, with the names that the last round left undefined.
  Defines ahead;
  Defined result;
  for (size_t round = 0; round <= 2 * defines.size(); round++) {
    std::string& prelude = result.prelude = "";
    for (const auto& [name, value] : ahead) {
      prelude.append("#define ").append(name).append(" ").append(value).append("\n");
    }
    if (!prelude.empty()) prelude += "#line 1\n";
    result.text = replace_values(prelude + std::string(source), defines);
    Defines missing = defines;
    for (const Definition& definition : find_constants(result.text).definitions) {
      if (definition.active && definition.begin >= prelude.size()) missing.erase(definition.name);
    }
    if (missing == ahead) break;
    ahead = missing;
  }
  return result;
}

}  // namespace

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

std::string apply_defines(std::string_view source, const Defines& defines) {
  return define_everywhere(source, defines).text;
}

std::string apply_defines_for(std::string_view entry, std::string_view source,
                              const Defines& defines) {
  std::string text = define_everywhere(source, defines).prelude + std::string(source);
  // One at a time, since each may decide which of the later ones are in force.
  for (size_t done = 0;;) {
    const std::vector<Definition> definitions = find_constants(text, entry).definitions;
    const auto next = std::ranges::find_if(definitions, [&](const Definition& definition) {
      return definition.begin >= done && definition.may_be_active &&
             defines.contains(definition.name);
    });
    if (next == definitions.end()) return text;
    const std::string value = new_value(text, *next, defines.at(next->name));
    text.replace(next->begin, next->end - next->begin, value);
    done = next->begin + std::max<size_t>(value.size(), 1);
  }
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

}  // namespace sgemm
