#include "arguments.h"

#include <algorithm>
#include <array>
#include <filesystem>

// Its regular expressions refuse values such as -DTILE=16, and are slow to compile.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

bool is_negative_number(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         (std::isdigit(static_cast<unsigned char>(word[1])) != 0 || word[1] == '.');
}

Words with_usual_values(Words words, const std::vector<Option>& options) {
  for (size_t i = 0; i < words.size(); i++) {
    if (i + 1 < words.size() && !words[i + 1].starts_with('-') && !parse_integer(words[i + 1]))
      continue;
    for (const Option& option : options) {
      if (option.usual_value && words[i] == "--" + option.name)
        words[i] += "=" + *option.usual_value;
    }
  }
  return words;
}

// -pvn 3 is -p -v -n 3.
Words with_letters_apart(const Words& words, const std::vector<Option>& options) {
  const auto is_flag = [&](char letter) {
    return std::ranges::any_of(options, [&](const Option& option) {
      return option.name == std::string{letter} && option.value.empty();
    });
  };
  Words apart;
  for (std::string word : words) {
    for (; word.size() > 2 && word[0] == '-' && is_flag(word[1]); word.erase(1, 1))
      apart.push_back(word.substr(0, 2));
    apart.push_back(word);
  }
  return apart;
}

}  // namespace

Arguments::Arguments(const std::string& usage, const std::vector<Option>& options,
                     const Words& words) {
  cxxopts::Options parser("sgemm");
  parser.custom_help(usage).set_width(100);
  parser.add_options()("h,help", "Show this help")("json",
                                                   "Print one JSON document, and nothing else");
  std::vector<std::string> groups = {""};
  for (const Option& option : options) {
    if (option.group != "Hidden" && std::ranges::count(groups, option.group) == 0)
      groups.push_back(option.group);
    if (option.value.empty()) {
      parser.add_options(option.group)(option.name, option.help);
    } else {
      parser.add_options(option.group)(option.name, option.help, cxxopts::value<std::string>(),
                                       option.value);
      takes_value_.push_back((option.name.size() == 1 ? "-" : "--") + option.name);
    }
  }
  help_ = std::string(trim(parser.help(groups))) + "\n";

  // The parser would take a negative size for options, and knows no -DNAME=VALUE in one word.
  Words prepared;
  for (const std::string& word : with_usual_values(with_letters_apart(words, options), options)) {
    const bool is_value =
        !prepared.empty() && std::ranges::count(takes_value_, prepared.back()) > 0;
    if (!is_value && (is_negative_number(word) || !word.starts_with('-'))) {
      positional_.push_back(word);
    } else if (!is_value && word.size() > 2 &&
               std::ranges::count(takes_value_, word.substr(0, 2)) > 0) {
      prepared.insert(prepared.end(), {word.substr(0, 2), word.substr(2)});
    } else {
      prepared.push_back(word);
    }
  }
  std::vector<const char*> pointers = {"sgemm"};
  for (const std::string& word : prepared) pointers.push_back(word.c_str());
  try {
    const cxxopts::ParseResult result = parser.parse(int(pointers.size()), pointers.data());
    for (const cxxopts::KeyValue& given : result.arguments())
      values_.emplace(given.key(), given.value());
    positional_.insert(positional_.end(), result.unmatched().begin(), result.unmatched().end());
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError(
        formatted("{}; see `sgemm {} --help`", one_line(error.what()), split(usage, ' ').front()));
  }
  for (const auto& [name, value] : values_) {
    const std::string option = (name.size() == 1 ? "-" : "--") + name;
    if (value != "true" && std::ranges::count(takes_value_, option) == 0)
      throw InputError(option + " takes no value; give it alone, or leave it out");
  }
  require_outputs_apart();
}

// An output would replace an input, or another output, that is the same file.
void Arguments::require_outputs_apart() const {
  std::vector<std::pair<std::string, std::string>> named(values_.begin(), values_.end());
  for (const std::string& word : positional_) named.emplace_back("", word);
  const auto is_output = [](const std::string& name) {
    return std::ranges::count(std::array{"csv", "html", "save-c", "out", "gradescope"}, name) > 0;
  };
  for (const auto& [output, path] : values_) {
    std::error_code ignored;
    if (!is_output(output) || !is_ordinary_file(path)) continue;
    for (const auto& [name, other] : named) {
      if (name == output || !std::filesystem::equivalent(path, other, ignored)) continue;
      throw InputError(formatted("--{} would replace {}, which is also {}; name another file",
                                 output, quote(path),
                                 name.empty() ? "the input" : "given as --" + name));
    }
  }
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  std::vector<std::string> found;
  const auto [first, last] = values_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

std::optional<std::string> Arguments::get(const std::string& name) const {
  const Words given = all(name);
  for (const std::string& value : given) {
    if (value == given.front()) continue;
    throw InputError(
        formatted("{}{} is given as both {} and {}, and takes one value; leave one out",
                  name.size() == 1 ? "-" : "--", name, quote(given.front()), quote(value)));
  }
  return given.empty() ? std::nullopt : std::optional(given.front());
}

Words Arguments::words_without(const Words& names) const {
  Words words = positional_;
  for (const auto& [name, value] : values_) {
    if (std::ranges::count(names, name) > 0) continue;
    words.push_back((name.size() == 1 ? "-" : "--") + name);
    if (std::ranges::count(takes_value_, words.back()) > 0) words.push_back(value);
  }
  return words;
}

bool Arguments::shows_help() const {
  if (has("help")) print(help_);
  return has("help");
}

}  // namespace sgemm
