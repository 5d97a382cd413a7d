#include "engine/manifest/manifest.h"

#include <sstream>

#include "base/embedded.h"
#include "engine/manifest/toml_file.h"

namespace sgemm {
namespace {

// A lone value counts as a list of one.
std::vector<const toml::node*> items_of(const toml::node& node) {
  return node.is_array() ? items_in(node) : std::vector{&node};
}

std::vector<std::string> read_expressions(const toml::node& node) {
  std::vector<std::string> texts;
  for (const toml::node* item : items_of(node)) {
    if (!item->is_string() && !item->is_integer())
      throw Mistake(*item, "give a list of whole numbers, or of expressions in quotes");
    texts.push_back(item->is_string() ? read_text(*item)
                                      : std::to_string(item->as_integer()->get()));
    const Expression syntax_checked(texts.back());
  }
  return texts;
}

std::vector<std::string> read_range(const toml::node& node) {
  std::vector<std::string> sizes = read_expressions(node);
  if (sizes.empty() || sizes.size() > 3) throw Mistake(node, "give 1 to 3 dimensions");
  return sizes;
}

std::vector<std::string> read_transposed(const toml::node& node) {
  std::vector<std::string> names = read_expressions(node);
  for (const std::string& name : names) {
    if (name != "A" && name != "B") throw Mistake(node, R"(transposed can list only "A" and "B")");
  }
  return names;
}

ParameterValues read_parameters(const toml::node& node) {
  if (!node.is_table()) throw Mistake(node, "write [parameters] on a line of its own");
  ParameterValues parameters;
  for (const auto& [key, list] : *node.as_table()) {
    const std::string name(key.str());
    const std::vector<const toml::node*> items = items_of(list);
    if (!is_identifier(name) || items.empty() ||
        !std::ranges::all_of(items, &toml::node::is_integer))
      throw Mistake(
          list,
          quote(name) +
              " must be a C name with a list of whole numbers; other keys go above [parameters]");
    for (const toml::node* item : items) parameters[name].push_back(item->as_integer()->get());
  }
  return parameters;
}

Manifest read_manifest_table(const toml::table& table) {
  const Section top(table, "a manifest",
                    {"format", "entry", "arguments", "layout", "transposed", "local", "global",
                     "constraints", "parameters"});
  const auto read_layout = [](const toml::node& node) { return parse_layout(read_text(node)); };
  Manifest manifest;
  top.read("entry", read_text, manifest.entry);
  top.read("arguments", read_expressions, manifest.arguments);
  top.read("layout", read_layout, manifest.layout);
  top.read("transposed", read_transposed, manifest.transposed);
  top.read("local", read_range, manifest.local);
  top.read("global", read_range, manifest.global);
  top.read("constraints", read_expressions, manifest.constraints);
  top.read("parameters", read_parameters, manifest.parameters);
  return manifest;
}

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return quoted.str();
}

std::string toml_list(std::string_view key, std::vector<std::string> items) {
  for (std::string& item : items) item = toml_string(item);
  return items.empty() ? "" : formatted("{} = [{}]\n", key, join(items, ", "));
}

}  // namespace

Manifest parse_manifest(std::string_view text, const std::string& file_name) {
  return read_toml(text, file_name, read_manifest_table);
}

Variables device_limits(const DeviceInfo& device) {
  return {{"MAX_GROUP_ITEMS", device.max_group_items},
          {"MAX_LOCAL_BYTES", device.static_local_bytes()}};
}

Manifest embedded_manifest(const std::string& path) {
  return parse_manifest(embedded_file(path), path);
}

std::string format_manifest(const Manifest& manifest) {
  std::string text = "format = 1\n";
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
