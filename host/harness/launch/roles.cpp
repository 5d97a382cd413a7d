#include "harness/launch/roles.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"
#include "harness/launch/parameter_names.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

using Indices = std::vector<size_t>;

[[noreturn]] void refuse_signature(const std::string& cause) {
  throw KernelFault(
      Cause::bad_signature,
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

// The parameters by their kind. `roles` has those that are plain from their names or places.
struct SortedParameters {
  explicit SortedParameters(const Signature& signature) : roles(signature.parameters.size()) {
    for (size_t i = 0; i < roles.size(); i++) {
      const Parameter& parameter = signature.parameters[i];
      if (parameter.space == AddressSpace::local) {
        scratch.push_back(i);
      } else if (may_be_matrix(parameter)) {
        matrices.push_back(i);
      } else if (integer_bytes(parameter.type) == 0) {
        reals.push_back(i);
      } else if ((roles[i] = setting_by_name(parameter.name)).empty()) {
        integers.push_back(i);
      }
    }
  }

  Roles roles;
  Indices matrices;
  Indices scratch;
  Indices reals;  // and any other value that is no integer
  Indices integers;
};

// Some libraries take bytes, and count their strides in them.
bool points_to_bytes(const Parameter& parameter) {
  return parameter.type == "void" || integer_bytes(parameter.type) == 1;
}

void require_float_matrices(const Signature& signature, const SortedParameters& sorted) {
  for (size_t i = 0; i < signature.parameters.size(); i++) {
    const Parameter& parameter = signature.parameters[i];
    const bool may_be_size = !may_be_matrix(parameter) && sorted.matrices.size() >= 3;
    if (parameter.space == AddressSpace::global && float_lanes(parameter.type) == 0 &&
        !points_to_bytes(parameter) && !may_be_size)
      refuse_signature(describe_parameter(signature, i) + " must point to floats");
  }
}

// By their names, or else as in BLAS, where alpha comes first.
void give_factors(const Signature& signature, SortedParameters& sorted) {
  Roles& roles = sorted.roles;
  for (const size_t index : sorted.reals)
    roles[index] = factor_by_name(signature.parameters[index].name);
  for (const size_t index : sorted.reals) {
    const Parameter& parameter = signature.parameters[index];
    for (const char* factor : {"alpha", "beta"}) {
      if (roles[index].empty() && size_by_name(parameter.name).empty() &&
          std::ranges::count(roles, factor) == 0)
        roles[index] = factor;
    }
    if (parameter.type != "float" || roles[index].empty())
      refuse_signature(describe_parameter(signature, index) +
                       " must be an int or a long, unless it is alpha or beta");
  }
}

Roles sizes_by_name(const Signature& signature, const Indices& sizes) {
  Roles named;
  for (const size_t index : sizes) named.push_back(size_by_name(signature.parameters[index].name));
  return named;
}

std::vector<Roles> size_orders(const Signature& signature, const Indices& sizes) {
  if (sizes.size() <= 1) return {Roles(sizes.size(), "K")};
  const Roles named = sizes_by_name(signature, sizes);
  const auto score = [&](const Roles& roles) {
    int points = 0;
    for (size_t i = 0; i < roles.size(); i++) points += int{roles[i] == named[i]};
    return points;
  };
  // Names only rank the orders: some courses multiply M x N by N x K.
  if (sizes.size() <= 3) return ranked_orders({"M", "N", "K"}, sizes.size(), score);
  std::vector<Roles> orders;
  if (std::ranges::count(named, "") == 0) {
    orders.push_back(named);
    // Beside the rows and columns of C, a lone n is the length of a sum.
    const auto last = std::ranges::find(named.rbegin(), named.rend(), "N");
    if (last != named.rend() && std::ranges::count(named, "N") > 1)
      orders.emplace_back(named).at(named.rend() - last - 1) = "K";
    return orders;
  }
  // The rows and columns of each matrix, either way round, or the sizes and then the strides.
  for (Roles usual : {Roles{"M", "K", "K", "N", "M", "N"}, Roles{"K", "M", "N", "K", "N", "M"},
                      Roles{"M", "N", "K", "K", "N", "N"}}) {
    usual.resize(std::min(usual.size(), sizes.size()));
    if (usual.size() == sizes.size() &&
        score(usual) == std::ssize(named) - std::ranges::count(named, ""))
      orders.push_back(usual);
  }
  return orders;
}

// The sets of integers that may be something other than sizes, likeliest first.
std::vector<Indices> possible_extras(const Signature& signature, const SortedParameters& sorted) {
  Indices named;
  Indices unknown;
  for (const size_t index : sorted.integers) {
    const std::string& name = signature.parameters[index].name;
    if (names_tile(name)) {
      named.push_back(index);
    } else if (size_by_name(name).empty()) {
      unknown.push_back(index);
    }
  }
  std::vector<Indices> sets = {named};
  // Sizes come first as a rule. Among three integers, only a __local argument suggests a tile.
  for (Indices more = named; !unknown.empty(); unknown.pop_back()) {
    const size_t sizes = sorted.integers.size() - more.size();
    if (sizes == 1 || (sizes <= 3 && (sorted.scratch.empty() || !more.empty()))) break;
    more.push_back(unknown.back());
    sets.push_back(more);
  }
  if (!named.empty()) sets.emplace_back();
  // A tile is likelier than a fourth size with no name.
  std::stable_partition(sets.begin(), sets.end(), [&](const Indices& extras) {
    return sorted.integers.size() - extras.size() <= 3 || sorted.integers.size() == 6;
  });
  return sets;
}

// Each extra is the side of the tile, or the number of tiles along K.
std::vector<Roles> with_extras(const Signature& signature, const Roles& roles,
                               const Indices& extras, const std::string& tile) {
  const std::string count = formatted("ceil_div(K, {})", tile);
  Roles likelier = roles;
  Roles other = roles;
  for (const size_t index : extras) {
    const std::string& name = signature.parameters[index].name;
    likelier[index] = names_count(name) ? count : tile;
    other[index] = names_tile(name) ? likelier[index] : names_count(name) ? tile : count;
  }
  return {likelier, other};
}

std::vector<Roles> integer_roles(const Signature& signature, const SortedParameters& sorted,
                                 const Roles& tiles) {
  constexpr size_t kMostWays = 24;
  const bool in_bytes = points_to_bytes(signature.parameters[sorted.matrices[0]]);
  std::vector<Roles> all;
  const auto add = [&](const Roles& roles) {
    if (all.size() < kMostWays && std::ranges::count(all, roles) == 0) all.push_back(roles);
  };
  for (const std::string& tile : tiles) {
    for (const Indices& extras : possible_extras(signature, sorted)) {
      Indices sizes = sorted.integers;
      std::erase_if(sizes, [&](size_t index) { return std::ranges::count(extras, index) > 0; });
      for (const Roles& order : size_orders(signature, sizes)) {
        Roles roles = sorted.roles;
        for (size_t i = 0; i < sizes.size(); i++) {
          const bool is_scaled = in_bytes && names_stride(signature.parameters[sizes[i]].name);
          roles[sizes[i]] = is_scaled ? order[i] + " * 4" : order[i];
        }
        std::ranges::for_each(with_extras(signature, roles, extras, tile), add);
      }
    }
  }
  if (all.empty())
    refuse_signature(describe_parameter(signature, guessed_parameter(signature).value_or(0)) +
                     " has a name that sgemm cannot match with M, N or K");
  return all;
}

bool passes_size(const Roles& roles, std::string_view size) {
  return mentions(join(roles, " "), size);
}

}  // namespace

std::vector<Roles> possible_roles(const Signature& signature, int64_t free_local_bytes,
                                  const Roles& tiles) {
  SortedParameters sorted(signature);
  require_float_matrices(signature, sorted);
  give_factors(signature, sorted);
  constexpr int64_t kWholeBlocks = 256;  // leaves the driver room to align each one
  for (const size_t index : sorted.scratch) {
    const int64_t blocks = free_local_bytes / std::ssize(sorted.scratch) / kWholeBlocks;
    sorted.roles[index] = std::to_string(std::max<int64_t>(1, blocks - 1) * kWholeBlocks);
  }
  std::vector<Roles> all;
  for (const Roles& matrix_roles : matrix_orders(signature, sorted.matrices)) {
    for (size_t i = 0; i < matrix_roles.size(); i++)
      sorted.roles[sorted.matrices[i]] = matrix_roles[i];
    std::ranges::move(integer_roles(signature, sorted, tiles), std::back_inserter(all));
  }
  return all;
}

std::optional<size_t> guessed_parameter(const Signature& signature) {
  const SortedParameters sorted(signature);
  for (size_t i = 0; i < signature.parameters.size(); i++) {
    const Parameter& parameter = signature.parameters[i];
    const auto is_among = [&](const Indices& kind) { return std::ranges::count(kind, i) > 0; };
    const bool is_spare = sorted.integers.size() > 3 && size_by_name(parameter.name).empty();
    if ((is_among(sorted.integers) && (is_spare || names_tile(parameter.name))) ||
        (is_among(sorted.reals) && factor_by_name(parameter.name).empty()) ||
        (is_among(sorted.matrices) && points_to_bytes(parameter)))
      return i;
  }
  return std::nullopt;
}

bool takes_one_size(const Roles& roles) {
  const auto is_passed = [&](const char* size) { return passes_size(roles, size); };
  return !roles.empty() &&
         std::ranges::none_of(std::array{"M", "N", "lda", "ldb", "ldc"}, is_passed);
}

bool takes_no_size(const Roles& roles) { return takes_one_size(roles) && !passes_size(roles, "K"); }

bool has_course_signature(const Signature& signature) {
  return signature.entry == "sgemm" &&
         sizes_by_name(signature, SortedParameters(signature).integers) == Roles{"M", "N", "K"};
}

}  // namespace sgemm
