#include "exchange/t1.h"

#include <cmath>

#include "exchange/foreign_json.h"
#include "exchange/python.h"
#include "harness/input/decode.h"

namespace sgemm {
namespace {

using nlohmann::json;

// Writers differ on whether a number or a list is itself put in quotes.
std::string python_text(const json& value) {
  if (value.is_string()) return value;
  return substitute(value.dump(), {{"true", "True"}, {"false", "False"}});
}

void read_space(const json& space, TargetRequest& request) {
  for (const json& parameter : member(space, "TuningParameters")) {
    const std::string name = text_member(parameter, "Name");
    at_place("the parameter " + quote(name), [&] {
      if (!is_identifier(name)) throw InputError("the name must be a C identifier");
      if (lowercase(text_member(parameter, "Type", "")) == "string")
        throw InputError("only whole numbers can be tuned; give a fixed string with -D");
      const std::vector<int64_t>& values = request.manifest.parameters[name] =
          evaluate_python_list(python_text(member(parameter, "Values")));
      if (values.empty()) throw InputError("the list of values is empty");
      const auto usual = as_integer(parameter.value("Default", json()));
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

std::vector<std::string> sizes_of(const json& range) {
  std::vector<std::string> sizes;
  for (const char* dimension : {"X", "Y", "Z"})
    sizes.push_back(python_text(range.value(dimension, json("1"))));
  while (sizes.size() > 1 && trim(sizes.back()) == "1") sizes.pop_back();
  return sizes;
}

// A grid with no M or N in it holds for one size alone, so it is left to be inferred.
void read_launch(const json& kernel, Manifest& manifest) {
  for (const std::string& size : sizes_of(member(kernel, "LocalSize")))
    manifest.local.push_back(at_place("LocalSize", [&] { return translate_python(size); }));
  const std::vector<std::string> global = sizes_of(kernel.value("GlobalSize", json::object()));
  const std::string all = replaced(join(global, " "), "/", " ");  // to C, // is a comment
  if (!mentions(all, "M") && !mentions(all, "N")) return;
  const bool counts_groups = lowercase(text_member(kernel, "GlobalSizeType", "OpenCL")) != "opencl";
  for (size_t i = 0; i < std::max(global.size(), manifest.local.size()); i++) {
    const std::string size =
        i < global.size() ? at_place("GlobalSize", [&] { return translate_python(global[i]); })
                          : "1";
    manifest.global.push_back(counts_groups && i < manifest.local.size()
                                  ? formatted("({}) * ({})", size, manifest.local[i])
                                  : size);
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

std::optional<Shape> read_shape(const json& kernel) {
  std::map<std::string, int64_t> sizes;
  for (const json& argument : kernel.value("Arguments", json::array())) {
    const std::string name = lowercase(text_member(argument, "Name", ""));
    const auto value = as_integer(argument.value("FillValue", json()));
    if ((name == "m" || name == "n" || name == "k") && value)
      sizes[name] = parse_size(std::to_string(*value), "the argument " + name);
  }
  if (sizes.size() < 3) return std::nullopt;
  return Shape{sizes["m"], sizes["n"], sizes["k"]};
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

    T1Input input{.shape = read_shape(kernel)};
    TargetRequest& request = input.request;
    const std::string file = replaced(text_member(kernel, "KernelFile"), "\\", "/");
    request.kernel = (path.has_parent_path() ? path.parent_path() : ".") / file;
    request.manifest.entry = text_member(kernel, "KernelName", "");
    read_space(member(document, "ConfigurationSpace"), request);
    read_launch(kernel, request.manifest);
    read_compiler_options(kernel, request, progress);
    input.budget =
        read_budget(document.value("Budget", json::array()), request.manifest.parameters);
    if (document.contains("Search"))
      input.strategy = read_strategy(lowercase(text_member(document["Search"], "Name", "")));
    return input;
  });
}

}  // namespace sgemm
