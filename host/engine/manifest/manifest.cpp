#include "engine/manifest/manifest.h"

#include <toml++/toml.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

constexpr int64_t kManifestFormat = 1;

std::string read_string(const toml::node& node) {
  if (!node.is_string()) throw InputError("must be a string in quotes");
  return node.as_string()->get();
}

// A lone value counts as a list of one.
std::vector<const toml::node*> items_of(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

std::vector<std::string> read_expressions(const toml::node& node) {
  std::vector<std::string> texts;
  for (const toml::node* item : items_of(node)) {
    if (!item->is_string() && !item->is_integer()) {
      throw InputError("must be a list of whole numbers or expressions in quotes");
    }
    texts.push_back(item->is_string() ? read_string(*item)
                                      : std::to_string(item->as_integer()->get()));
    const Expression syntax_checked(texts.back());
  }
  return texts;
}

std::vector<std::string> read_range(const toml::node& node) {
  std::vector<std::string> sizes = read_expressions(node);
  if (sizes.empty() || sizes.size() > 3) throw InputError("must have 1 to 3 dimensions");
  return sizes;
}

std::vector<std::string> read_transposed(const toml::node& node) {
  std::vector<std::string> names = read_expressions(node);
  for (const std::string& name : names) {
    if (name != "A" && name != "B") throw InputError(R"(can list only "A" and "B")");
  }
  return names;
}

ParameterValues read_parameters(const toml::node& node) {
  if (!node.is_table()) throw InputError("must be a table, written [parameters]");
  ParameterValues parameters;
  for (const auto& [key, list] : *node.as_table()) {
    const std::string name(key.str());
    const auto mistake = [&] {
      return InputError(formatted(
          "{} must be a C name with a list of whole numbers; other keys go above [parameters]",
          quote(name)));
    };
    if (!is_identifier(name) || items_of(list).empty()) throw mistake();
    for (const toml::node* item : items_of(list)) {
      if (!item->is_integer()) throw mistake();
      parameters[name].push_back(item->as_integer()->get());
    }
  }
  return parameters;
}

void check_format(const toml::node& node) {
  if (!node.is_integer()) throw InputError("must be a whole number, without quotes");
  if (node.value_exact<int64_t>() != kManifestFormat) {
    throw InputError(
        formatted("this sgemm reads format {}; a later one needs a newer sgemm", kManifestFormat));
  }
}

void read_key(Manifest& manifest, std::string_view key, const toml::node& node) {
  if (key == "format") {
    check_format(node);
  } else if (key == "entry") {
    manifest.entry = read_string(node);
  } else if (key == "arguments") {
    manifest.arguments = read_expressions(node);
  } else if (key == "layout") {
    manifest.layout = parse_layout(read_string(node));
  } else if (key == "transposed") {
    manifest.transposed = read_transposed(node);
  } else if (key == "local") {
    manifest.local = read_range(node);
  } else if (key == "global") {
    manifest.global = read_range(node);
  } else if (key == "constraints") {
    manifest.constraints = read_expressions(node);
  } else if (key == "parameters") {
    manifest.parameters = read_parameters(node);
  } else {
    throw InputError(
        "unknown key; there are format, entry, arguments, layout, transposed, local, global, "
        "constraints and [parameters]");
  }
}

std::string toml_string(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c != '"' && c != '\\' && c != '\x7f';
    escaped += plain ? std::string(1, char(c)) : formatted("\\u{:04x}", int{c});
  }
  return '"' + escaped + '"';
}

std::string toml_list(std::string_view key, std::vector<std::string> items) {
  for (std::string& item : items) item = toml_string(item);
  return items.empty() ? "" : formatted("{} = [{}]\n", key, join(items, ", "));
}

}  // namespace

Manifest parse_manifest(std::string_view text, const std::string& file_name) {
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(formatted("{}:{}: not valid TOML: {}", file_name, error.source().begin.line,
                               error.description()));
  }
  Manifest manifest;
  const auto read = [&](std::string_view key, const toml::node& node) {
    try {
      read_key(manifest, key, node);
    } catch (const InputError& error) {
      throw InputError(
          formatted("{}:{}: {}: {}", file_name, node.source().begin.line, key, error.what()));
    }
  };
  // A later format may have other keys, and then its number is the cause to name.
  if (const toml::node* format = table.get("format")) read("format", *format);
  for (const auto& [key, node] : table) read(key.str(), node);
  return manifest;
}

Variables device_limits(const DeviceInfo& device) {
  return {{"MAX_GROUP_ITEMS", device.max_group_items},
          {"MAX_LOCAL_BYTES", device.static_local_bytes()}};
}

Manifest embedded_manifest(const std::string& path) {
  return parse_manifest(embedded_file(path), path);
}

std::string format_manifest(const Manifest& manifest) {
  std::string text = formatted("format = {}\n", kManifestFormat);
  if (!manifest.entry.empty()) text += formatted("entry = {}\n", toml_string(manifest.entry));
  if (manifest.layout) {
    text += formatted("layout = \"{}-major\"\n",
                      manifest.layout == Layout::row_major ? "row" : "column");
  }
  text += toml_list("transposed", manifest.transposed) +
          toml_list("arguments", manifest.arguments) + toml_list("local", manifest.local) +
          toml_list("global", manifest.global) + toml_list("constraints", manifest.constraints);
  if (!manifest.parameters.empty()) text += "\n[parameters]\n";
  for (const auto& [name, values] : manifest.parameters) {
    std::vector<std::string> numbers;
    for (const int64_t value : values) numbers.push_back(std::to_string(value));
    text += formatted("{} = [{}]\n", name, join(numbers, ", "));
  }
  return text;
}

Layout parse_layout(std::string_view text) {
  if (lowercase(text) == "row-major") return Layout::row_major;
  if (lowercase(text) == "column-major") return Layout::column_major;
  throw InputError("the layout must be row-major or column-major, not " + quote(text));
}

Manifest overlay(Manifest base, const Manifest& changes) {
  if (!changes.entry.empty()) base.entry = changes.entry;
  if (changes.layout) base.layout = changes.layout;
  for (const auto list : {&Manifest::arguments, &Manifest::transposed, &Manifest::local,
                          &Manifest::global, &Manifest::constraints}) {
    if (!(changes.*list).empty()) base.*list = changes.*list;
  }
  for (const auto& [name, values] : changes.parameters) base.parameters[name] = values;
  return base;
}

std::optional<std::string> broken_constraint(const Manifest& manifest, const Variables& variables) {
  for (const std::string& constraint : manifest.constraints) {
    if (evaluate(constraint, variables) == 0) return constraint;
  }
  return std::nullopt;
}

}  // namespace sgemm
