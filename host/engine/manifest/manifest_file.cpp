// Reads and writes a manifest as TOML.

#include <sstream>

#include "engine/manifest/manifest.h"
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

NamedTexts read_buffers(const toml::node& node) {
  if (!node.is_table()) throw Mistake(node, "write [buffers] on a line of its own");
  NamedTexts buffers;
  for (const auto& [key, item] : *node.as_table()) {
    const toml::node& length = item;  // clang 14 cannot capture a binding
    const std::string name(key.str());
    if (!is_identifier(name) || length.is_array() || length.is_table())
      throw Mistake(
          length,
          R"(a buffer is a C name with its number of floats, as in Bt = "K * N"; other keys go above [buffers])");
    if (name.size() == 1 && contains("ABCMNK", name))
      throw Mistake(length, quote(name) + " is taken; give the buffer another name");
    buffers[name] = at(length, [&] { return read_expressions(length).front(); });
  }
  return buffers;
}

bool is_one_word(const std::string& text) {
  return is_identifier(text) || parse_integer(text) ||
         (tokenize(text).size() == 1 && is_identifier("_" + replaced(text, ".", "")));
}

// One word each, so that no value can bring code of its own.
NamedTexts read_manifest_defines(const toml::node& node) {
  if (!node.is_table()) throw Mistake(node, "write [defines] on a line of its own");
  NamedTexts defines;
  for (const auto& [key, item] : *node.as_table()) {
    const std::string name(key.str());
    const std::string value =
        item.is_integer() ? std::to_string(item.as_integer()->get()) : item.value_or(std::string());
    if (!is_identifier(name) || !is_one_word(value))
      throw Mistake(
          item,
          quote(name) +
              R"( must be a C name with a whole number, or with one word in quotes, as in "float4"; other keys go above [defines])");
    defines[name] = value;
  }
  return defines;
}

std::vector<ManifestStep> read_manifest_steps(const toml::node& node) {
  constexpr size_t kMostSteps = 32;
  std::vector<ManifestStep> steps;
  for (const toml::node* item : items_of(node)) {
    if (!item->is_table())
      throw Mistake(*item, "a step is a table with entry, arguments, local and global");
    if (steps.size() == kMostSteps) throw Mistake(*item, "give at most 32 steps");
    const Section section(*item, "a step", {"entry", "arguments", "local", "global"});
    ManifestStep& step = steps.emplace_back();
    section.read("entry", read_text, step.entry);
    section.read("arguments", read_expressions, step.arguments);
    section.read("local", read_range, step.local);
    section.read("global", read_range, step.global);
    if (step.entry.empty() || step.arguments.empty() || step.global.empty())
      throw Mistake(*item, "a step needs entry, arguments and global");
  }
  return steps;
}

void read_pad(const toml::node& node, Manifest& manifest) {
  if (node.is_boolean()) {
    manifest.infers_pad = read_boolean(node);
  } else {
    manifest.pad = at(node, [&] { return for_each_size(read_expressions(node)); });
  }
}

Manifest read_manifest_table(const toml::table& table) {
  const Section top(table, "a manifest",
                    {"format", "entry", "arguments", "layout", "transposed", "local", "global",
                     "constraints", "parameters", "defines", "pad", "buffers", "before", "after"});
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
  top.read("defines", read_manifest_defines, manifest.defines);
  top.read("buffers", read_buffers, manifest.buffers);
  top.read("before", read_manifest_steps, manifest.before);
  top.read("after", read_manifest_steps, manifest.after);
  if (const toml::node* pad = top.find("pad")) read_pad(*pad, manifest);
  for (const char* key : {"before", "after"}) {
    if (manifest.has_steps() && top.find(key) != nullptr &&
        (manifest.entry.empty() || manifest.arguments.empty() || manifest.global.empty()))
      throw Mistake(*top.find(key),
                    "with steps, the kernel that multiplies needs entry, arguments and global at "
                    "the top of the file");
  }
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

std::string toml_table(std::string_view name, const NamedTexts& texts) {
  std::string text = texts.empty() ? "" : formatted("\n[{}]\n", name);
  for (const auto& [key, value] : texts)
    text += formatted(
        "{} = {}\n", key,
        parse_integer(value) && (value == "0" || value[0] != '0') ? value : toml_string(value));
  return text;
}

std::string toml_steps(std::string_view name, const std::vector<ManifestStep>& steps) {
  std::string text;
  for (const ManifestStep& step : steps) {
    text += formatted("\n[[{}]]\nentry = {}\n{}{}{}", name, toml_string(step.entry),
                      toml_list("arguments", step.arguments), toml_list("local", step.local),
                      toml_list("global", step.global));
  }
  return text;
}

}  // namespace

Manifest parse_manifest(std::string_view text, const std::string& file_name) {
  return read_toml(text, file_name, read_manifest_table);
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
  text += manifest.infers_pad ? "pad = true\n" : toml_list("pad", manifest.pad);
  text += toml_table("defines", manifest.defines) + toml_table("buffers", manifest.buffers) +
          toml_steps("before", manifest.before) + toml_steps("after", manifest.after);
  if (!manifest.parameters.empty()) text += "\n[parameters]\n";
  for (const auto& [name, values] : manifest.parameters) {
    std::vector<std::string> numbers;
    for (const int64_t value : values) numbers.push_back(std::to_string(value));
    text += formatted("{} = [{}]\n", name, join(numbers, ", "));
  }
  return text;
}

}  // namespace sgemm
