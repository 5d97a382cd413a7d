#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands.h"

namespace sgemm {

struct Option {
  std::string group;  // "Hidden" keeps it out of the help
  std::string name;   // one letter makes a short option
  std::string value;  // as the help shows it; empty for a flag
  std::string help;
  // Taken when no value follows. A whole number is then a size, not the value.
  std::optional<std::string> usual_value = {};
};

// A command's parsed words. Every command has --help and --json.
class Arguments {
 public:
  // Throws InputError for an unknown option or a missing value.
  Arguments(const std::string& usage, const std::vector<Option>& options, const Words& words);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  // Throws InputError if it is given more than once, with different values.
  std::optional<std::string> get(const std::string& name) const;
  const Words& positional() const { return positional_; }

  // Words that would parse to the same, but for these options.
  Words words_without(const Words& names) const;

  // Prints the help if it was asked for.
  bool shows_help() const;

 private:
  void require_outputs_apart() const;

  std::multimap<std::string, std::string> values_;
  Words positional_;
  Words takes_value_;  // with their dashes
  std::string help_;
};

}  // namespace sgemm
