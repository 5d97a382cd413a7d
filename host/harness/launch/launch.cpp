#include "harness/launch/launch.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {
namespace {

[[noreturn]] void refuse(const std::string& cause) { throw KernelFault(Cause::refused, cause); }

int64_t positive(const std::string& expression, const Variables& variables, std::string_view what) {
  constexpr int64_t kLargest = int64_t{1} << 40;
  const int64_t value = evaluate(expression, variables);
  if (value < 1 || value > kLargest) {
    refuse(formatted("{} {} is {}, and must be from 1 to 2^40", what, quote(expression), value));
  }
  return value;
}

Argument bind_argument(const Launch& launch, size_t index, const Variables& variables) {
  const Parameter& parameter = launch.signature.parameters[index];
  const std::string& role = launch.arguments[index];
  const bool is_matrix = role == "A" || role == "B" || role == "C";
  const auto mismatch = [&] {
    refuse(
        formatted("{} cannot take {}", describe_parameter(launch.signature, index), quote(role)));
  };
  if (is_matrix != (parameter.space == AddressSpace::global)) mismatch();
  if (is_matrix) return {Argument::Kind::matrix, role[0] - 'A'};
  if (parameter.space == AddressSpace::local) {
    return {Argument::Kind::local_bytes, positive(role, variables, "the __local size")};
  }
  const int64_t value = evaluate(role, variables);
  if (parameter.type == "float") return {Argument::Kind::real, value};
  if (integer_bytes(parameter.type) == 0) mismatch();
  return {integer_bytes(parameter.type) == 8 ? Argument::Kind::int64 : Argument::Kind::int32,
          value};
}

std::string shell_word(const std::vector<std::string>& list) {
  std::string word = join(list, ",");
  std::erase(word, ' ');
  return word.find_first_of("()*?<>&|!~^") == std::string::npos ? word : "'" + word + "'";
}

}  // namespace

Storage storage_of(const Manifest& manifest) {
  Storage by_columns;
  for (const Matrix matrix : kMatrices) {
    const auto& names = manifest.transposed;
    const bool transposed = std::ranges::count(names, std::string(1, name_of(matrix))) > 0;
    by_columns[matrix] = (manifest.layout == Layout::column_major) != transposed;
  }
  return by_columns;
}

std::optional<Matrix> transposed_input(const Storage& by_columns) {
  if (by_columns[kA] == by_columns[kB]) return std::nullopt;
  return by_columns[kA] != by_columns[kC] ? kA : kB;
}

Launch on_exact_grid(Launch launch, const std::vector<std::string>& nominal) {
  launch.local.clear();
  for (size_t i = 0; i < launch.global.size(); i++) {
    const bool is_fixed = parse_integer(launch.global[i]).has_value();
    launch.local.push_back(is_fixed ? "1"
                                    : formatted("gcd({}, {})", launch.global[i], nominal.at(i)));
  }
  return launch;
}

bool has_exact_grid(const Launch& launch) {
  return std::ranges::any_of(launch.local,
                             [](const std::string& size) { return size.starts_with("gcd("); });
}

std::optional<int64_t> nominal_size(std::string_view local) {
  if (!local.starts_with("gcd(") || !local.ends_with(')')) return parse_integer(local);
  local.remove_suffix(1);
  return parse_integer(trim(local.substr(local.rfind(',') + 1)));
}

Variables launch_variables(Variables constants, const Shape& shape, const Storage& by_columns) {
  const auto leading = [&](Matrix matrix) {
    return by_columns[matrix] ? shape.rows(matrix) : shape.columns(matrix);
  };
  Variables variables = {{"M", shape.m},       {"N", shape.n},       {"K", shape.k},
                         {"lda", leading(kA)}, {"ldb", leading(kB)}, {"ldc", leading(kC)},
                         {"alpha", 1},         {"beta", 0}};
  variables.merge(constants);
  return variables;
}

Manifest to_manifest(const Launch& launch) {
  Manifest manifest{.entry = launch.signature.entry,
                    .arguments = launch.arguments,
                    .layout = launch.by_columns[kC] ? Layout::column_major : Layout::row_major,
                    .local = launch.local,
                    .global = launch.global};
  for (const Matrix matrix : {kA, kB}) {
    if (launch.by_columns[matrix] != launch.by_columns[kC])
      manifest.transposed.emplace_back(1, name_of(matrix));
  }
  return manifest;
}

BoundLaunch bind_launch(const Launch& launch, const Variables& constants, const Shape& shape) {
  const Signature& signature = launch.signature;
  if (launch.arguments.size() != signature.parameters.size()) {
    refuse(formatted("{} has {} parameters, but {} arguments were given", signature.entry,
                     signature.parameters.size(), launch.arguments.size()));
  }
  const Variables variables = launch_variables(constants, shape, launch.by_columns);
  BoundLaunch bound{.entry = signature.entry, .by_columns = launch.by_columns};
  for (size_t i = 0; i < launch.arguments.size(); i++) {
    bound.arguments.push_back(bind_argument(launch, i, variables));
  }
  for (const std::string& size : launch.global) {
    bound.global.push_back(positive(size, variables, "the global size"));
  }
  for (const std::string& size : launch.local) {
    bound.local.push_back(positive(size, variables, "the local size"));
  }
  if (bound.local.empty()) bound.local = signature.required_local;
  if (bound.local.empty()) return bound;

  const size_t dimensions = std::max(bound.local.size(), bound.global.size());
  bound.local.resize(dimensions, 1);
  bound.global.resize(dimensions, 1);
  for (size_t i = 0; i < dimensions; i++)
    bound.global[i] = round_up(bound.global[i], bound.local[i]);
  return bound;
}

void require_within_limits(const Signature& signature, const BoundLaunch& launch,
                           const DeviceInfo& device) {
  double items = 1;
  for (const int64_t size : launch.local) items *= double(size);
  if (items > double(device.max_group_items)) {
    refuse(
        formatted("a work-group of {} has {:.0f} work-items, and the device allows {}; use a "
                  "smaller tile, or more outputs for each work-item",
                  format_range(launch.local), items, device.max_group_items));
  }
  std::vector<int64_t> required = signature.required_local;
  required.resize(std::max(required.size(), launch.local.size()), 1);
  if (!signature.required_local.empty() && !launch.local.empty() && required != launch.local) {
    refuse(formatted("the local size is {}, but the kernel's reqd_work_group_size is {}",
                     format_range(launch.local), format_range(required)));
  }
  int64_t passed = 0;
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::Kind::local_bytes) passed += argument.value;
  }
  const int64_t room = passed > 0 ? device.local_bytes : device.static_local_bytes();
  if (signature.local_bytes + passed > room) {
    refuse(formatted("{} needs {} of __local memory, and the device has {}; use smaller tiles",
                     signature.entry, format_bytes(double(signature.local_bytes + passed)),
                     format_bytes(double(room))));
  }
}

std::string format_range(const std::vector<int64_t>& sizes) {
  std::string text;
  for (const int64_t size : sizes) text += formatted("{}{}", text.empty() ? "" : "x", size);
  return text.empty() ? "none" : text;
}

std::string to_options(const Launch& launch) {
  std::vector<std::string> options;
  if (launch.signature.entry != "sgemm") options.push_back("--entry " + launch.signature.entry);
  if (launch.arguments != Roles{"A", "B", "C", "M", "N", "K"}) {
    options.push_back("--arguments " + shell_word(launch.arguments));
  }
  if (launch.by_columns[kC]) options.emplace_back("--layout column-major");
  for (const std::string& name : to_manifest(launch).transposed)
    options.push_back("--transposed " + name);
  if (!launch.local.empty()) options.push_back("--local " + shell_word(launch.local));
  options.push_back("--global " + shell_word(launch.global));
  return join(options, " ");
}

}  // namespace sgemm
