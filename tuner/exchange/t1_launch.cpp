#include "exchange/t1_launch.h"

#include <algorithm>
#include <array>

#include "exchange/foreign_json.h"
#include "exchange/python.h"
#include "harness/source/reach.h"

namespace sgemm {
namespace {

using nlohmann::json;

// Kernel Tuner's names for the sides of a work-group.
const std::array<std::string, 3> kBlockNames = {"block_size_x", "block_size_y", "block_size_z"};

std::vector<std::string> sides_of(const json& range) {
  std::vector<std::string> sizes;
  for (const char* dimension : {"X", "Y", "Z"})
    sizes.push_back(python_text(range.value(dimension, json("1"))));
  return sizes;
}

std::vector<std::string> without_last_ones(std::vector<std::string> sizes) {
  while (sizes.size() > 1 && trim(sizes.back()) == "1") sizes.pop_back();
  return sizes;
}

// Kernel Tuner defines these for every kernel, and a side that is not tuned has its default.
void add_tuners_defines(std::string_view source, TargetRequest& request) {
  const Defines usual = {
      {kBlockNames[0], "256"}, {kBlockNames[1], "1"}, {kBlockNames[2], "1"}, {"kernel_tuner", "1"}};
  const Variables own = find_constants(source).values;
  for (const auto& [name, value] : usual) {
    if (mentions(source, name) && !request.manifest.parameters.contains(name) &&
        !own.contains(name))
      request.defines.emplace(name, value);
  }
}

// Kernel Tuner goes by the block_size parameters alone, and KTT by LocalSize. So a file for the
// first may have a LocalSize that means nothing.
std::vector<std::string> read_work_group(const json& kernel, std::string_view source,
                                         const TargetRequest& request, Progress& progress) {
  const auto has_value = [&](const std::string& name) {
    return request.manifest.parameters.contains(name) || request.defines.contains(name) ||
           mentions(source, name);
  };
  const bool by_blocks = std::ranges::any_of(kBlockNames, has_value);
  if (!by_blocks && !kernel.contains("LocalSize")) return {};
  std::vector<std::string> sides = sides_of(kernel.value("LocalSize", json::object()));
  for (size_t i = 0; i < sides.size(); i++) {
    const std::string& name = kBlockNames.at(i);
    if (has_value(name)) {
      if (!mentions(sides[i], name)) sides[i] = name;
    } else if (by_blocks) {
      sides[i] = substitute(sides[i], {{name, i == 0 ? "256" : "1"}});
    } else if (mentions(sides[i], name)) {
      progress.announce(formatted(
          "warning: LocalSize names {}, which is no parameter, so the work-group is inferred",
          name));
      return {};
    }
    sides[i] = at_place("LocalSize", [&] { return translate_python(sides[i]); });
  }
  return without_last_ones(sides);
}

// A grid with no M or N in it holds for one size alone, so it is left to be inferred. So is that of
// GridDivX and GridDivY, which do not say along which side of C they run.
std::vector<std::string> read_grid(const json& kernel, const std::vector<std::string>& local) {
  const std::vector<std::string> sides =
      without_last_ones(sides_of(kernel.value("GlobalSize", json::object())));
  const std::string all = replaced(join(sides, " "), "/", " ");  // to C, // is a comment
  if (!mentions(all, "M") && !mentions(all, "N")) return {};
  const bool counts_groups = lowercase(text_member(kernel, "GlobalSizeType", "OpenCL")) != "opencl";
  if (counts_groups && local.empty()) return {};
  std::vector<std::string> global;
  for (size_t i = 0; i < std::max(sides.size(), local.size()); i++) {
    const std::string size =
        i < sides.size() ? at_place("GlobalSize", [&] { return translate_python(sides[i]); }) : "1";
    global.push_back(counts_groups && i < local.size() ? formatted("({}) * ({})", size, local[i])
                                                       : size);
  }
  return global;
}

// M for m, size_m and kSizeM, and so on; nothing if the name tells no role.
std::string role_of_scalar(const json& argument) {
  const std::string name = replaced(lowercase(text_member(argument, "Name", "")), "_", "");
  for (const char* role : {"alpha", "beta", "lda", "ldb", "ldc"}) {
    if (name.ends_with(role)) return role;
  }
  for (const char* role : {"M", "N", "K"}) {
    for (const char* spelling : {"?", "size?", "ksize?", "?size", "?dim", "dim?"}) {
      if (name == replaced(spelling, "?", lowercase(role))) return role;
    }
  }
  return "";
}

bool takes_that_many(std::string_view source, const std::string& entry, size_t count) {
  const std::vector<Token> code = active_code(source);
  return std::ranges::any_of(outermost_declarations(code), [&](const Declaration& each) {
    return each.function == entry &&
           size_t(std::ranges::count(each.parameters, ",", &Token::text)) + 1 == count;
  });
}

// Only where they give a number that inference cannot know, such as an offset. They are otherwise
// left to it, as files for replays often have the arguments of another kernel.
std::vector<std::string> read_arguments(const json& kernel, const Shape& shape) {
  std::vector<std::string> roles;
  int inputs = 0;
  bool has_numbers = false;
  for (const json& argument : kernel.value("Arguments", json::array())) {
    std::string role = role_of_scalar(argument);
    const auto value = as_integer(argument.value("FillValue", json()));
    if (text_member(argument, "MemoryType", "Scalar") == "Vector") {
      const bool is_written = text_member(argument, "AccessType", "ReadOnly") != "ReadOnly" ||
                              as_integer(argument.value("Output", json())) == 1;
      role = is_written ? "C" : ++inputs == 1 ? "A" : "B";
    } else if (role.empty()) {
      // One that equals a size may be a stride, which would change with the shape.
      if (!value || *value == shape.m || *value == shape.n || *value == shape.k) return {};
      role = std::to_string(*value);
      has_numbers = true;
    }
    roles.push_back(role);
  }
  const auto has_one = [&](const char* role) { return std::ranges::count(roles, role) == 1; };
  const bool is_whole = std::ranges::all_of(std::array{"A", "B", "C", "M", "N", "K"}, has_one);
  return has_numbers && is_whole ? roles : std::vector<std::string>{};
}

}  // namespace

std::optional<Shape> read_t1_shape(const json& kernel) {
  std::map<std::string, int64_t> sizes;
  for (const json& argument : kernel.value("Arguments", json::array())) {
    const std::string role = role_of_scalar(argument);
    const auto value = as_integer(argument.value("FillValue", json()));
    if (role.size() == 1 && value)
      sizes[role] = parse_size(std::to_string(*value), "the argument " + role);
  }
  const json problem = kernel.value("ProblemSize", json::array());
  for (size_t i = 0; problem.is_array() && i < std::min<size_t>(problem.size(), 3); i++) {
    const auto value = as_integer(problem[i]);
    const std::string role(1, "MNK"[i]);
    // A last side of 1 is that of a flat grid, and not a depth.
    if (value > 1 && !sizes.contains(role))
      sizes[role] = parse_size(std::to_string(*value), "ProblemSize");
  }
  if (sizes.size() < 3) return std::nullopt;
  return Shape{sizes["M"], sizes["N"], sizes["K"]};
}

void read_t1_launch(const json& kernel, std::string_view source, TargetRequest& request,
                    Progress& progress) {
  add_tuners_defines(source, request);
  Manifest& manifest = request.manifest;
  manifest.local = read_work_group(kernel, source, request, progress);
  manifest.global = read_grid(kernel, manifest.local);
  const std::vector<std::string> roles =
      read_arguments(kernel, read_t1_shape(kernel).value_or(Shape{}));
  if (takes_that_many(source, manifest.entry, roles.size())) manifest.arguments = roles;
}

}  // namespace sgemm
