#include "harness/launch/launch.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

std::vector<ManifestStep> to_manifest_steps(const std::vector<Step>& steps) {
  std::vector<ManifestStep> written;
  written.reserve(steps.size());
  for (const Step& step : steps)
    written.push_back({step.signature.entry, step.arguments, step.local, step.global});
  return written;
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

std::vector<Step> Launch::steps() const {
  std::vector<Step> all = before;
  all.push_back({signature, arguments, local, global});
  all.insert(all.end(), after.begin(), after.end());
  return all;
}

bool Launch::passes(std::string_view name) const {
  return std::ranges::any_of(
      steps(), [&](const Step& step) { return mentions(join(step.arguments, " "), name); });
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
                    .global = launch.global,
                    .pad = launch.pad,
                    .buffers = launch.buffers,
                    .before = to_manifest_steps(launch.before),
                    .after = to_manifest_steps(launch.after)};
  for (const Matrix matrix : {kA, kB}) {
    if (launch.by_columns[matrix] != launch.by_columns[kC])
      manifest.transposed.emplace_back(1, name_of(matrix));
  }
  return manifest;
}

Shape padded_shape(const std::vector<std::string>& pad, const Variables& constants, Shape shape) {
  if (pad.empty()) return shape;
  const Variables variables = launch_variables(constants, shape, {});
  const auto padded = [&](int64_t size, const std::string& expression) {
    const int64_t multiple = evaluate(expression, variables);
    if (multiple < 1 || multiple > kMaxSize || round_up(size, multiple) > kMaxSize)
      throw InputError(
          formatted("cannot pad to a multiple of {}, which is {}; it must be from 1 to {}",
                    quote(expression), multiple, kMaxSize));
    return round_up(size, multiple);
  };
  return {padded(shape.m, pad.at(0)), padded(shape.n, pad.at(1)), padded(shape.k, pad.at(2)),
          shape.batch};
}

std::string format_range(const std::vector<int64_t>& sizes) {
  std::string text;
  for (const int64_t size : sizes) text += formatted("{}{}", text.empty() ? "" : "x", size);
  return text.empty() ? "none" : text;
}

std::string to_options(const Launch& launch) {
  std::vector<std::string> options;
  if (launch.signature.entry != "sgemm") options.push_back("--entry " + launch.signature.entry);
  if (!launch.has_steps()) {
    if (launch.arguments != Roles{"A", "B", "C", "M", "N", "K"})
      options.push_back("--arguments " + shell_word(launch.arguments));
    if (launch.by_columns[kC]) options.emplace_back("--layout column-major");
    for (const std::string& name : to_manifest(launch).transposed)
      options.push_back("--transposed " + name);
  }
  if (!launch.local.empty()) options.push_back("--local " + shell_word(launch.local));
  if (!launch.has_steps()) options.push_back("--global " + shell_word(launch.global));
  if (!launch.pad.empty()) options.push_back("--pad " + shell_word(launch.pad));
  return join(options, " ");
}

}  // namespace sgemm
