#include "harness/compare/versions.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

bool is_c_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (integer_literal(text)) return true;
  if (text.ends_with('f') || text.ends_with('F')) text.remove_suffix(1);
  return !is_identifier(text) && parse_real(text).has_value();
}

// Of the names that have several values. The last name changes fastest.
std::vector<Defines> combinations_of(const Defines& defines) {
  constexpr size_t kMostCombinations = 32;  // each has a worker of its own
  std::vector<Defines> all = {{}};
  for (const auto& [name, list] : defines) {
    const std::vector<std::string> values = listed_values(list);
    if (values.front() == list) continue;
    if (all.size() * values.size() > kMostCombinations)
      throw InputError(
          formatted("the lists of -D make more than the {} combinations that can be compared; give "
                    "fewer values, or search them with `sgemm tune --param {}=...`",
                    kMostCombinations, name));
    std::vector<Defines> longer;
    for (const Defines& earlier : all) {
      for (const std::string& value : values) longer.emplace_back(earlier)[name] = value;
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace

std::vector<std::string> listed_values(const std::string& value) {
  if (!contains(value, ",")) return {value};
  std::vector<std::string> values;
  for (const std::string& item : split(value, ',')) {
    if (!is_c_number(trim(item))) return {value};
    if (std::ranges::count(values, trim(item)) == 0) values.emplace_back(trim(item));
  }
  return values;
}

std::vector<Candidate> choose_versions(const KernelChoice& choice, Progress& progress) {
  std::vector<std::vector<Candidate>> versions;  // of each kernel
  for (const Defines& combination : combinations_of(choice.defines)) {
    KernelChoice one = choice;
    for (const auto& [name, value] : combination) one.defines[name] = value;
    // The warnings are the same for each.
    std::vector<Candidate> kernels =
        choose_candidates(one, versions.empty() ? progress : no_progress());
    versions.resize(kernels.size());
    for (size_t i = 0; i < kernels.size(); i++) {
      Candidate& kernel = kernels[i];
      for (const auto& [name, value] : combination) {
        if (kernel.defines.contains(name)) kernel.name += formatted(" {}={}", name, value);
      }
      if (std::ranges::count(versions[i], kernel.name, &Candidate::name) == 0)
        versions[i].push_back(std::move(kernel));
    }
  }
  std::vector<Candidate> all;
  for (std::vector<Candidate>& each : versions) std::ranges::move(each, std::back_inserter(all));
  return all;
}

bool is_version_of(std::string_view row, std::string_view kernel) {
  if (!row.starts_with(kernel)) return false;
  row.remove_prefix(kernel.size());
  return row.empty() || (row.starts_with(' ') && contains(row, "="));
}

}  // namespace sgemm
