#include "exchange/t1.h"

#include <algorithm>
#include <cmath>

#include "exchange/foreign_json.h"
#include "exchange/python.h"
#include "exchange/t1_launch.h"
#include "exchange/t1_source.h"
#include "harness/input/decode.h"

namespace sgemm {
namespace {

using nlohmann::json;

// The text of a list that has one string or fraction, such as ['float'] or [0.5].
std::optional<std::string> only_text(const std::string& values) {
  const std::vector<Token> tokens = tokenize(values);
  if (tokens.size() != 3 || tokens[0].text != "[" || tokens[2].text != "]") return std::nullopt;
  const std::string_view text = tokens[1].text;
  if (text.starts_with('"') || text.starts_with('\''))
    return std::string(text.substr(1, text.size() - 2));
  const std::optional<double> number = parse_real(text);
  return number && *number != std::floor(*number) ? std::optional(std::string(text)) : std::nullopt;
}

void read_space(const json& space, TargetRequest& request) {
  for (const json& parameter : member(space, "TuningParameters")) {
    const std::string name = text_member(parameter, "Name");
    at_place("the parameter " + quote(name), [&] {
      if (!is_identifier(name)) throw InputError("the name must be a C identifier");
      const std::string list = python_text(member(parameter, "Values"));
      if (const auto text = only_text(list)) return add_define(name + "=" + *text, request.defines);
      if (lowercase(text_member(parameter, "Type", "")) == "string")
        throw InputError("only whole numbers can be tuned; give a fixed string with -D");
      const std::vector<int64_t>& values = request.manifest.parameters[name] =
          evaluate_python_list(list);
      if (values.empty()) throw InputError("the list of values is empty");
      const json given = parameter.value("Default", json());
      const auto usual = as_integer(given.is_array() && given.size() == 1 ? given[0] : given);
      if (usual || values.size() == 1)
        request.defaults[name] = std::to_string(usual.value_or(values[0]));
    });
  }
  for (const json& condition : space.value("Conditions", json::array())) {
    request.manifest.constraints.push_back(at_place("a condition", [&] {
      return translate_python(python_text(member(condition, "Expression")));
    }));
  }
}

void read_compiler_options(const json& kernel, TargetRequest& request, Progress& progress) {
  std::vector<std::string> words;
  for (const json& options : kernel.value("CompilerOptions", json::array())) {
    for (const std::string& word : split(options.get<std::string>(), ' ')) {
      if (!words.empty() && words.back() == "-D") {
        words.back() += word;
      } else if (!word.empty()) {
        words.push_back(word);
      }
    }
  }
  for (const std::string& word : words) {
    if (word.starts_with("-D")) {
      add_define(word.substr(2), request.defines);
    } else {
      progress.announce(formatted("warning: the compiler option {} is not used", quote(word)));
    }
  }
}

std::optional<Budget> read_budget(const json& limits, const ParameterValues& parameters) {
  std::optional<Budget> budget;
  for (const json& limit : limits) {
    const std::string type = text_member(limit, "Type");
    double value = as_number(member(limit, "BudgetValue")).value_or(0);
    if (!(value > 0)) throw InputError("Budget: BudgetValue must be a number above 0");
    if (!budget) budget.emplace();
    if (type == "TuningDuration") {
      budget->seconds = value;
      continue;
    }
    if (type == "ConfigurationFraction") {
      for (const auto& parameter : parameters) value *= double(parameter.second.size());
    } else if (type != "ConfigurationCount") {
      throw InputError(
          "Budget: Type must be TuningDuration, ConfigurationCount or ConfigurationFraction, not " +
          quote(type));
    }
    budget->count =
        std::min(int64_t(std::min(std::ceil(value), 1e18)), budget->count.value_or(INT64_MAX));
  }
  return budget;
}

// Kernel Tuner also takes limits among the attributes of the search, which Budget overrides.
json limits_of(const json& document) {
  const std::map<std::string, std::string> types = {{"max_fevals", "ConfigurationCount"},
                                                    {"time_limit", "TuningDuration"}};
  json limits = document.value("Budget", json::array());
  if (!limits.empty()) return limits;
  for (const json& attribute :
       document.value("Search", json::object()).value("Attributes", json::array())) {
    if (const auto type = types.find(text_member(attribute, "Name", "")); type != types.end())
      limits.push_back({{"Type", type->second}, {"BudgetValue", member(attribute, "Value")}});
  }
  return limits;
}

std::string line_of_key(std::string_view text, const std::string& key) {
  const std::string_view before = text.substr(0, text.find('"' + key + '"'));
  return formatted("line {}", 1 + std::ranges::count(before, '\n'));
}

// KTT's names and Kernel Tuner's. Their guided searches all become ours.
Strategy read_strategy(const std::string& name) {
  if (contains(name, "brute") || name == "deterministic" || name == "exhaustive")
    return Strategy::exhaustive;
  return contains(name, "random") ? Strategy::random : Strategy::model;
}

}  // namespace

T1Input read_t1(const std::filesystem::path& path, Progress& progress) {
  const std::string text = read_json_text(path);
  return in_json_file(path, [&] {
    const json document = json::parse(text, nullptr, true, true);
    if (document.contains("cache") || document.contains("results"))
      throw InputError("the file holds results, not a T1 problem; give it to --replay");
    const json& kernel = member(document, "KernelSpecification");
    if (const std::string language = text_member(kernel, "Language", "OpenCL");
        lowercase(language) != "opencl")
      throw InputError("its kernel is in " + quote(language) + ", and sgemm runs OpenCL only");

    T1Input input{.shape = read_t1_shape(kernel)};
    TargetRequest& request = input.request;
    const std::string& entry = request.manifest.entry = text_member(kernel, "KernelName", "");
    read_space(member(document, "ConfigurationSpace"), request);
    const json& file = member(kernel, "KernelFile");
    const T1Source source = at_place(line_of_key(text, "KernelFile"),
                                     [&] { return read_t1_source(file, entry, path); });
    request.kernel = source.path;
    if (source.path.empty()) {
      request.kernel = (is_identifier(entry) ? entry : "kernel") + ".cl";
      input.joined_text = source.text;
    }
    read_compiler_options(kernel, request, progress);
    read_t1_launch(kernel, source.text, request, progress);
    input.budget = read_budget(limits_of(document), request.manifest.parameters);
    if (document.contains("Search"))
      input.strategy = read_strategy(lowercase(text_member(document["Search"], "Name", "")));
    return input;
  });
}

}  // namespace sgemm
