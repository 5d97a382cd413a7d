#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/format_version.h"
#include "base/strings.h"

// Strict reading of manifests and rubrics, in which every mistake knows its line.

namespace sgemm {

struct Mistake : std::runtime_error {
  Mistake(const toml::node& node, const std::string& cause)
      : std::runtime_error(cause), line(node.source().begin.line) {}

  int64_t line;
};

// Gives an InputError of `read` the node's line.
template <class Read>
auto at(const toml::node& node, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw Mistake(node, error.what());
  }
}

inline double number_within(const toml::node& node, double least, double most) {
  const double value = node.is_number() ? node.value_or(least - 1) : least - 1;
  if (!(value >= least && value <= most))
    throw Mistake(node, formatted("give a number from {} to {:.0f}, without quotes", least, most));
  return value;
}

inline bool read_boolean(const toml::node& node) {
  if (!node.is_boolean()) throw Mistake(node, "give true or false, without quotes");
  return node.value_or(false);
}

inline std::string read_text(const toml::node& node) {
  if (!node.is_string()) throw Mistake(node, "give a text in quotes");
  return node.value_or(std::string());
}

inline std::vector<const toml::node*> items_in(const toml::node& node) {
  if (!node.is_array()) throw Mistake(node, "give a list in square brackets");
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

// A table that has no keys but the known ones.
class Section {
 public:
  Section(const toml::node& node, const std::string& name, const std::vector<std::string>& keys)
      : table_(node.as_table()) {
    if (table_ == nullptr) throw Mistake(node, formatted("write {} on a line of its own", name));
    for (const auto& [key, value] : *table_) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      throw Mistake(value, formatted("unknown key {}; {} takes {}", quote(key.str()), name,
                                     join(keys, ", ")));
    }
  }

  const toml::node* find(std::string_view key) const { return table_->get(key); }

  // Leaves `value` as it is if the key is absent.
  template <class Read, class Value>
  void read(std::string_view key, const Read& reader, Value& value) const {
    if (const toml::node* node = find(key)) value = at(*node, [&] { return reader(*node); });
  }

 private:
  const toml::table* table_;
};

// Returns what `read` makes of the file's table. Throws an InputError that names the line.
template <class Read>
auto read_toml(std::string_view text, const std::string& file_name, const Read& read) {
  try {
    const toml::table table = toml::parse(text);
    // A later format may have other keys, and then its number is the cause to name.
    if (const toml::node* format = table.get("format")) {
      if (!format->is_integer()) throw Mistake(*format, "give a whole number, without quotes");
      at(*format, [&] { require_known_format(format->value_or(int64_t{}), 1, "the file"); });
    }
    return read(table);
  } catch (const toml::parse_error& error) {
    throw InputError(formatted("{}:{}: not valid TOML: {}", file_name, error.source().begin.line,
                               error.description()));
  } catch (const Mistake& mistake) {
    throw InputError(formatted("{}:{}: {}", file_name, mistake.line, mistake.what()));
  }
}

}  // namespace sgemm
