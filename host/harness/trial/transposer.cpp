#include "harness/trial/transposer.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/launch/own_steps.h"
#include "harness/launch/parameter_names.h"
#include "harness/source/defines.h"
#include "harness/trial/candidates.h"
#include "harness/trial/limits.h"
#include "harness/trial/outcome.h"
#include "harness/trial/runner.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

// The part of the input that a launch has moved to its right place in the output.
struct Moved {
  int64_t written = 0;
  int64_t right = 0;
  int64_t lines = 0;  // of the box from the first element round them
  int64_t length = 0;
};

// What to pass, with B as the input of K lines of N floats, and C as the output.
std::vector<Roles> transposer_roles(const Signature& signature, int64_t local_bytes) {
  constexpr size_t kMostWays = 32;
  std::vector<Roles> all = {{}};
  for (const Parameter& parameter : signature.parameters) {
    Roles choices = {"K", "N"};
    if (parameter.space == AddressSpace::local) {
      choices = {std::to_string(local_bytes)};
    } else if (may_be_matrix(parameter)) {
      choices = parameter.read_only ? Roles{"B"} : Roles{"B", "C"};
    } else if (setting_by_name(parameter.name) == "0") {
      choices = {"0"};
    } else if (names_tile(parameter.name)) {
      choices = {"16"};
    }
    std::vector<Roles> longer;
    for (const Roles& roles : all) {
      for (const std::string& choice : choices) {
        if (longer.size() < kMostWays &&
            (!may_be_matrix(parameter) || std::ranges::count(roles, choice) == 0))
          longer.emplace_back(roles).push_back(choice);
      }
    }
    all = std::move(longer);
  }
  return all;
}

// Finds how a kernel transposes, by running it alone. With M = K, C has room for B's transpose.
class TransposerSearch {
 public:
  TransposerSearch(const Candidate& candidate, const Settings& settings)
      : candidate_(candidate),
        settings_(settings),
        clues_(find_clues(compiled_text(candidate))),
        unit_(unit_of(probe_shapes(clues_, {1, 1, 1}, false).front())),
        runner_(candidate, settings, true) {}

  std::optional<Launch> find(const Signature& signature) {
    const auto is_size = [](const Parameter& parameter) {
      return parameter.space == AddressSpace::value;
    };
    const bool is_square = std::ranges::count_if(signature.parameters, is_size) < 2;
    shape_ = {2 * unit_, (is_square ? 2 : 3) * unit_, 2 * unit_};
    runner_.unload();
    operands_.emplace(Workload{shape_}, GuardedEnd::start);
    faults_ = 0;
    // Enough for a padded tile of 64 by 64, if the device has it.
    const int64_t local_bytes =
        std::min<int64_t>(64 * 65 * kFloatBytes, settings_.device.local_bytes / 2);
    for (const Pair& local : local_sizes(signature)) {
      for (const Roles& roles : transposer_roles(signature, local_bytes)) {
        if (auto launch = over_all({signature, roles, {}, as_expressions(local)})) return launch;
      }
    }
    return std::nullopt;
  }

 private:
  // A group that is too small for its tile leaves part of it unset, so large ones come first.
  std::vector<Pair> local_sizes(const Signature& signature) const {
    if (const auto& required = signature.required_local; !required.empty())
      return {{required[0], required[1]}};
    std::vector<Pair> sizes;
    if (uses_local_memory(signature))
      sizes = all_local_sizes(clues_, std::min<int64_t>(1024, settings_.device.max_group_items));
    std::erase_if(sizes, [&](const Pair& size) {
      return size[0] < std::max<int64_t>(2, size[1]) || size[0] > 64 ||
             (signature.local_bytes > kDriversOwnBytes &&
              size[0] * size[1] * kFloatBytes > signature.local_bytes);
    });
    std::ranges::stable_sort(sizes, std::greater(), [](const Pair& size) {
      return Pair{size[0] * size[1], size[1]};
    });
    const std::vector<Pair> usual = {{16, 16}, {8, 8}, {256, 1}};
    sizes.insert(signature.local_bytes > kDriversOwnBytes ? sizes.end() : sizes.begin(),
                 usual.begin(), usual.end());
    return sizes;
  }

  // `told` is the shape that the kernel is told of, in the same buffers.
  Moved run(const Launch& launch, const Shape& told) {
    constexpr int kMostFaults = 6;
    if (faults_ >= kMostFaults) return {};
    const Outcome outcome = after_step({}, [&] {
      const BoundLaunch bound = bind_launch(launch, {}, told);
      require_within_limits(launch.signature, bound, settings_.device);
      runner_.run(*operands_, {.launch = bound},
                  launch_limit_seconds(candidate_, settings_, shape_, 0.0));
    });
    if (outcome.status() == Status::timeout) faults_ = kMostFaults;
    if (outcome.misbehaved()) faults_++;
    Moved moved;
    const std::span<const float> in = operands_->inputs().b;
    const std::span<const float> out = operands_->c();
    for (int64_t i = 0; outcome.ok() && i < std::ssize(out); i++) {
      if (same_bits(out[i], kNanPoison)) continue;
      const int64_t line = i % shape_.k;
      const int64_t place = i / shape_.k;
      moved.written++;
      moved.right += int{out[i] == in[line * shape_.n + place]};
      moved.lines = std::max(moved.lines, line + 1);
      moved.length = std::max(moved.length, place + 1);
    }
    return moved;
  }

  // Repeats what one work-group moves.
  std::optional<Launch> over_all(Launch launch) {
    const Roles local = launch.global = launch.local;
    const Moved one = run(launch, shape_);
    if (one.written == 0 || one.right != one.written) return std::nullopt;
    const auto items = [&](const std::string& size, int64_t extent, int64_t whole,
                           size_t dimension) {
      return extent == whole ? local[dimension]
                             : formatted("ceil_div({}, {}) * {}", size, extent, local[dimension]);
    };
    const auto lines = [&](size_t dimension) { return items("K", one.lines, shape_.k, dimension); };
    const auto length = [&](size_t dimension) {
      return items("N", one.length, shape_.n, dimension);
    };
    const Roles flat = {items("K * N", one.written, 0, 0), local[1]};
    for (const Roles& global : {Roles{length(0), lines(1)}, Roles{lines(0), length(1)}, flat}) {
      launch.global = global;
      if (run(launch, shape_).right == shape_.elements(kB)) return exact_if_unguarded(launch);
    }
    return std::nullopt;
  }

  // With no edge tests, a grid that is rounded up writes past the end of a smaller output.
  Launch exact_if_unguarded(const Launch& launch) {
    const Shape odd{unit_ + 1, unit_ + 1, unit_ + 1};
    if (uses_local_memory(launch.signature) || !launch.signature.required_local.empty() ||
        launch.local == Roles{"1", "1"} || run(launch, odd).written <= odd.elements(kB))
      return launch;
    Launch single = launch;
    single.local = {"1", "1"};
    const std::optional<Launch> exact = over_all(single);
    return exact ? on_exact_grid(*exact, launch.local) : launch;
  }

  const Candidate& candidate_;
  const Settings& settings_;
  Clues clues_;
  int64_t unit_;
  Shape shape_;
  std::optional<Operands> operands_;
  Runner runner_;
  int faults_ = 0;
};

Roles substituted(Roles texts, const Defines& values) {
  for (std::string& text : texts) text = substitute(text, values);
  return texts;
}

}  // namespace

Launch with_transposing_step(Launch launch, const std::vector<Signature>& signatures,
                             const Candidate& candidate, const Settings& settings) {
  const Matrix matrix = transposed_input(launch.by_columns).value();
  const std::string name(1, name_of(matrix));
  const std::string copy = name + "t";
  std::string lines = matrix == kA ? "M" : "K";
  std::string length = matrix == kA ? "K" : "N";
  if (launch.by_columns[kC]) std::swap(lines, length);

  std::optional<Step> step;
  std::string failed_entry;
  TransposerSearch search(candidate, settings);
  for (const Signature& signature : signatures) {
    if (step || global_pointers(signature) != 2) continue;
    if (const auto found = search.find(signature)) {
      const Defines names = {{"K", lines}, {"N", length}, {"B", name}, {"C", copy}};
      step = {signature, substituted(found->arguments, names), substituted(found->local, names),
              substituted(found->global, names)};
    } else if (failed_entry.empty() || contains(lowercase(signature.entry), "transp")) {
      failed_entry = signature.entry;
    }
  }
  if (!step && !failed_entry.empty()) {
    throw KernelFault(Cause::no_launch,
                      formatted("{} is right if {} is transposed, but no launch was found under "
                                "which {} transposes it; "
                                "check that kernel, or give it as a step in a manifest",
                                launch.signature.entry, name, failed_entry));
  }
  launch.before = {step.value_or(own_transpose(lines, length, name, copy))};
  launch.buffers = {{copy, lines + " * " + length}};
  launch.arguments = substituted(launch.arguments, {{name, copy}, {"ld" + lowercase(name), lines}});
  launch.by_columns[matrix] = launch.by_columns[kC];
  return launch;
}

}  // namespace sgemm
