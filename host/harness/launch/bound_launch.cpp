#include "harness/launch/bound_launch.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"
#include "harness/launch/own_steps.h"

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

constexpr std::array<const char*, 3> kLeadingDimensions = {"lda", "ldb", "ldc"};

class Binder {
 public:
  Binder(const Launch& launch, const Variables& constants, const Shape& shape,
         const BlasArguments& given)
      : launch_(launch),
        shape_(shape),
        padded_(padded_shape(launch.pad, constants, shape)),
        given_(given),
        variables_(launch_variables(constants, padded_, launch.by_columns)) {}

  BoundLaunch bind() {
    bound_.by_columns = launch_.by_columns;
    std::vector<BoundStep> unpadding;
    for (const Matrix matrix : kMatrices) {
      const std::string name(1, name_of(matrix));
      places_[name] = matrix;
      if (padded_.elements(matrix) == shape_.elements(matrix)) {
        variables_[kLeadingDimensions.at(matrix)] += given_.gaps.at(matrix);
        continue;
      }
      places_[name] =
          add_buffer("the padded " + name, padded_.rows(matrix) * padded_.columns(matrix));
      const Lines own = lines_of(matrix, shape_, matrix, given_.gaps.at(matrix));
      const Lines copy = lines_of(matrix, padded_, places_[name], 0);
      if (matrix != kC || launch_.passes("beta")) bound_.before.push_back(copying(own, copy));
      if (matrix == kC) unpadding.push_back(copying(copy, own));
    }
    for (const auto& [name, length] : launch_.buffers)
      places_[name] =
          add_buffer(name, positive(length, variables_, "the length of the buffer " + name + ","));
    for (const Step& step : launch_.before) bound_.before.push_back(bind_step(step));
    static_cast<BoundStep&>(bound_) =
        bind_step({launch_.signature, launch_.arguments, launch_.local, launch_.global});
    for (const Step& step : launch_.after) bound_.after.push_back(bind_step(step));
    bound_.after.insert(bound_.after.end(), unpadding.begin(), unpadding.end());
    return bound_;
  }

 private:
  // A matrix as it lies in a buffer.
  struct Lines {
    int64_t buffer;
    int64_t count;
    int64_t length;
    int64_t stride;
  };

  Lines lines_of(Matrix matrix, const Shape& shape, int64_t buffer, int64_t gap) const {
    Lines lines{buffer, shape.rows(matrix), shape.columns(matrix), 0};
    if (launch_.by_columns.at(matrix)) std::swap(lines.count, lines.length);
    lines.stride = lines.length + gap;
    return lines;
  }

  static BoundStep copying(const Lines& from, const Lines& to) {
    constexpr int64_t kItems = 64;
    const auto integer = [](int64_t value) { return Argument{Argument::Kind::integer, value, 4}; };
    return {kOwnPadEntry,
            {integer(from.count),
             integer(from.length),
             integer(from.stride),
             {Argument::Kind::buffer, from.buffer},
             integer(to.length),
             integer(to.stride),
             {Argument::Kind::buffer, to.buffer}},
            {kItems, 1},
            {round_up(to.length, kItems), to.count}};
  }

  int64_t add_buffer(const std::string& name, int64_t floats) {
    if (floats > kMaxSize)
      refuse(formatted("{} would have {} elements, and the limit is {}", name, floats, kMaxSize));
    bound_.buffers.push_back({name, floats});
    return kC + std::ssize(bound_.buffers);
  }

  Argument bind_argument(const Step& step, size_t index) const {
    const Parameter& parameter = step.signature.parameters[index];
    const std::string& role = step.arguments[index];
    const auto place = places_.find(role);
    const bool is_global = parameter.space == AddressSpace::global;
    const int bytes = integer_bytes(parameter.type);
    if (place != places_.end() && is_global) return {Argument::Kind::buffer, place->second};
    if (place == places_.end() && !may_be_matrix(parameter)) {
      if (is_global) return {Argument::Kind::integer_in_buffer, evaluate(role, variables_), bytes};
      if (parameter.space == AddressSpace::local)
        return {Argument::Kind::local_bytes, positive(role, variables_, "the __local size")};
      if (bytes > 0) return {Argument::Kind::integer, evaluate(role, variables_), bytes};
      const float real = role == "alpha"  ? given_.alpha
                         : role == "beta" ? given_.beta
                                          : float(evaluate(role, variables_));
      if (parameter.type == "float") return {Argument::Kind::real, std::bit_cast<uint32_t>(real)};
    }
    refuse(formatted("{} cannot take {}", describe_parameter(step.signature, index), quote(role)));
  }

  BoundStep bind_step(const Step& step) const {
    const Signature& signature = step.signature;
    if (step.arguments.size() != signature.parameters.size()) {
      refuse(formatted("{} has {} parameters, but {} arguments were given", signature.entry,
                       signature.parameters.size(), step.arguments.size()));
    }
    BoundStep bound{.entry = signature.entry};
    for (size_t i = 0; i < step.arguments.size(); i++)
      bound.arguments.push_back(bind_argument(step, i));
    for (const std::string& size : step.global)
      bound.global.push_back(positive(size, variables_, "the global size"));
    for (const std::string& size : step.local)
      bound.local.push_back(positive(size, variables_, "the local size"));
    if (bound.local.empty()) bound.local = signature.required_local;
    if (bound.local.empty()) return bound;
    const size_t dimensions = std::max(bound.local.size(), bound.global.size());
    bound.local.resize(dimensions, 1);
    bound.global.resize(dimensions, 1);
    for (size_t i = 0; i < dimensions; i++)
      bound.global[i] = round_up(bound.global[i], bound.local[i]);
    return bound;
  }

  const Launch& launch_;
  Shape shape_;
  Shape padded_;
  const BlasArguments& given_;
  Variables variables_;
  std::map<std::string, int64_t> places_;  // of the matrices and buffers, as in an Argument
  BoundLaunch bound_;
};

}  // namespace

std::vector<BoundStep> BoundLaunch::steps() const {
  std::vector<BoundStep> all = before;
  all.push_back(*this);
  all.insert(all.end(), after.begin(), after.end());
  return all;
}

BoundLaunch bind_launch(const Launch& launch, const Variables& constants, const Shape& shape,
                        const BlasArguments& given) {
  return Binder(launch, constants, shape, given).bind();
}

void require_within_limits(const Signature& signature, const BoundStep& step,
                           const DeviceInfo& device) {
  double items = 1;
  for (const int64_t size : step.local) items *= double(size);
  // AMD gives 256 as the device's limit, and more to a kernel that requires more. NVIDIA launches
  // more than it gives as a kernel's.
  const int64_t most_items = std::max(device.max_group_items, signature.most_items);
  if (items > double(most_items)) {
    refuse(
        formatted("a work-group of {} has {:.0f} work-items, and the device allows {}; use a "
                  "smaller tile, or more outputs for each work-item",
                  format_range(step.local), items, most_items));
  }
  std::vector<int64_t> required = signature.required_local;
  required.resize(std::max(required.size(), step.local.size()), 1);
  if (!signature.required_local.empty() && !step.local.empty() && required != step.local) {
    refuse(formatted("the local size is {}, but the kernel's reqd_work_group_size is {}",
                     format_range(step.local), format_range(required)));
  }
  int64_t passed = 0;
  for (const Argument& argument : step.arguments) {
    if (argument.kind == Argument::Kind::local_bytes) passed += argument.value;
  }
  const int64_t room = passed > 0 ? device.local_bytes : device.static_local_bytes();
  if (signature.local_bytes + passed > room) {
    refuse(formatted("{} needs {} of __local memory, and the device has {}; use smaller tiles",
                     signature.entry, format_bytes(double(signature.local_bytes + passed)),
                     format_bytes(double(room))));
  }
}

void require_all_within_limits(const Launch& launch, const BoundLaunch& bound,
                               const DeviceInfo& device) {
  for (const BoundStep& bound_step : bound.steps()) {
    for (const Step& step : launch.steps()) {
      if (step.signature.entry == bound_step.entry)
        require_within_limits(step.signature, bound_step, device);
    }
  }
  int64_t all = 0;
  for (const BoundBuffer& buffer : bound.buffers) {
    const int64_t bytes = buffer.floats * kFloatBytes;
    if (bytes > device.max_buffer_bytes || (all += bytes) > device.memory_bytes / 2) {
      refuse(formatted(
          "{} needs {}; the device's largest buffer is {}, and temporary buffers may take half of "
          "its {}",
          buffer.name, format_bytes(double(bytes)), format_bytes(double(device.max_buffer_bytes)),
          format_bytes(double(device.memory_bytes))));
    }
  }
}

}  // namespace sgemm
