#include "harness/launch/roles.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {
namespace {

using Indices = std::vector<size_t>;

// "numRowsA" and "num_rows_a" both give num, rows, a.
std::vector<std::string> words_of(const std::string& name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); i++) {
    const auto lower = [&](size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
    const bool hump = i > 0 && name[i] >= 'A' && name[i] <= 'Z' && (lower(i - 1) || lower(i + 1));
    if (hump) spaced += '_';
    spaced += name[i];
  }
  return split(lowercase(spaced), '_');
}

bool has_any(const std::vector<std::string>& words, const std::set<std::string>& wanted) {
  return std::ranges::any_of(words, [&](const auto& word) { return wanted.contains(word); });
}

std::string matrix_by_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  if (has_any(words, {"a", "at", "lhs", "left"})) return "A";
  if (has_any(words, {"b", "bt", "rhs", "right"})) return "B";
  return has_any(words, {"c", "out", "output", "result", "dst"}) ? "C" : "";
}

std::string size_by_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const std::string matrix = matrix_by_name(name);
  if (!matrix.empty() && has_any(words, {"row", "rows", "height", "h"}))
    return matrix == "B" ? "K" : "M";
  if (!matrix.empty() && has_any(words, {"col", "cols", "columns", "width", "w"})) {
    return matrix == "A" ? "K" : "N";
  }
  if (has_any(words, {"m", "mdim"})) return "M";
  if (has_any(words, {"n", "ndim"})) return "N";
  return has_any(words, {"k", "kdim"}) ? "K" : "";
}

[[noreturn]] void refuse_signature(const std::string& cause) {
  throw KernelFault(
      Cause::refused,
      cause +
          ". The usual signature is (__global float* A, __global float* B, "
          "__global float* C, int M, int N, int K); describe any other signature with --arguments");
}

// Each way to give A, B and C, or M, N and K, to up to three parameters, best `score` first.
template <class Score>
std::vector<Roles> ranked_orders(Roles roles, size_t count, Score score) {
  std::vector<Roles> orders;
  Indices order = {0, 1, 2};
  do {
    Roles& next = orders.emplace_back();
    for (size_t i = 0; i < count; i++) next.push_back(roles[order[i]]);
  } while (std::next_permutation(order.begin(), order.end()));
  orders.erase(std::unique(orders.begin(), orders.end()), orders.end());
  std::ranges::stable_sort(orders,
                           [&](const Roles& a, const Roles& b) { return score(a) > score(b); });
  return orders;
}

std::vector<Roles> matrix_orders(const Signature& signature, const Indices& matrices) {
  if (matrices.size() != 3) {
    refuse_signature(
        formatted("{} has {} __global pointers, not 3", signature.entry, matrices.size()));
  }
  const auto score = [&](const Roles& roles) {
    int points = 0;
    for (size_t i = 0; i < 3; i++) {
      const Parameter& parameter = signature.parameters[matrices[i]];
      if (roles[i] == "C" && parameter.read_only) points -= 10;
      if (roles[i] == matrix_by_name(parameter.name)) points++;
    }
    return points;
  };
  std::vector<Roles> orders = ranked_orders({"A", "B", "C"}, 3, score);
  const int best = score(orders.front());
  if (best < 0)
    refuse_signature(formatted("every pointer of {} is const, so none can be C", signature.entry));
  std::erase_if(orders, [&](const Roles& roles) { return score(roles) < best; });
  return orders;
}

std::vector<Roles> size_orders(const Signature& signature, const Indices& sizes) {
  if (sizes.empty())
    refuse_signature(signature.entry + " has no parameter for the sizes M, N and K");
  if (sizes.size() == 1) return {{"K"}};
  Roles named;
  for (const size_t index : sizes) named.push_back(size_by_name(signature.parameters[index].name));
  if (sizes.size() > 3) {
    const auto unknown = std::ranges::find(named, "");
    if (unknown == named.end()) return {named};
    refuse_signature(describe_parameter(signature, sizes[unknown - named.begin()]) +
                     " has a name that sgemm cannot match with M, N or K");
  }
  // Names only rank the orders: some courses multiply M x N by N x K.
  return ranked_orders({"M", "N", "K"}, sizes.size(), [&](const Roles& roles) {
    int points = 0;
    for (size_t i = 0; i < roles.size(); i++) points += int{roles[i] == named[i]};
    return points;
  });
}

}  // namespace

std::vector<Roles> possible_roles(const Signature& signature, int64_t free_local_bytes) {
  const std::set<std::string> factors = {"alpha", "beta"};
  const std::set<std::string> strides = {"lda", "ldb", "ldc"};
  Roles roles(signature.parameters.size());
  Indices matrices;
  Indices sizes;
  Indices scratch;
  for (size_t i = 0; i < roles.size(); i++) {
    const Parameter& parameter = signature.parameters[i];
    const std::string name = lowercase(parameter.name);
    if (parameter.space == AddressSpace::local) {
      scratch.push_back(i);
    } else if (parameter.space == AddressSpace::global) {
      if (float_lanes(parameter.type) == 0)
        refuse_signature(describe_parameter(signature, i) + " must point to floats");
      matrices.push_back(i);
    } else if (has_any({name}, parameter.type == "float" ? factors : strides)) {
      roles[i] = name;
    } else if (integer_bytes(parameter.type) == 0) {
      refuse_signature(describe_parameter(signature, i) +
                       " must be an int or a long, unless it is alpha or beta");
    } else {
      sizes.push_back(i);
    }
  }
  constexpr int64_t kWholeBlocks = 256;  // leaves the driver room to align each one
  for (const size_t index : scratch) {
    const int64_t blocks = free_local_bytes / std::ssize(scratch) / kWholeBlocks;
    roles[index] = std::to_string(std::max<int64_t>(1, blocks - 1) * kWholeBlocks);
  }

  std::vector<Roles> all;
  for (const Roles& matrix_roles : matrix_orders(signature, matrices)) {
    for (const Roles& size_roles : size_orders(signature, sizes)) {
      for (size_t i = 0; i < matrices.size(); i++) roles[matrices[i]] = matrix_roles[i];
      for (size_t i = 0; i < sizes.size(); i++) roles[sizes[i]] = size_roles[i];
      all.push_back(roles);
    }
  }
  return all;
}

bool takes_one_size(const Roles& roles) {
  return has_any(roles, {"K"}) && !has_any(roles, {"M", "N"});
}

bool names_every_size(const Signature& signature) {
  std::set<std::string> named;
  for (const Parameter& parameter : signature.parameters)
    named.insert(size_by_name(parameter.name));
  return named.contains("M") && named.contains("N") && named.contains("K");
}

}  // namespace sgemm
