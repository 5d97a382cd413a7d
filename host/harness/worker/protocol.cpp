#include "harness/worker/protocol.h"

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/plain_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Parameter, name, type, space, read_only)
SGEMM_JSON_FIELDS(Signature, entry, parameters, required_local, local_bytes, most_items)
SGEMM_JSON_FIELDS(ResourceLimits, file_bytes)  // the parent enforces the others
SGEMM_JSON_FIELDS(Confinement, scratch, sandboxed, uses_gpu, readable, hidden, limits, user, group)
SGEMM_JSON_FIELDS(Start, for_probing, confinement)
SGEMM_JSON_FIELDS(StridedCopy, target, count, source, first, stride)
SGEMM_JSON_FIELDS(TracedProgram, source, options)
SGEMM_JSON_FIELDS(TracedArgument, buffer, offset, size, value)
SGEMM_JSON_FIELDS(BufferUse, buffer, changes, source)
SGEMM_JSON_FIELDS(TracedLaunch, program, entry, arguments, offset, global, local, uses)
SGEMM_JSON_FIELDS(LaunchTrace, programs, buffer_bytes, launches, result)
SGEMM_JSON_FIELDS(SandboxFile, path, text)
SGEMM_JSON_FIELDS(CompileHost, units, other_files)
SGEMM_JSON_FIELDS(OpenHost, device, shape, traces, guarding, guard_pages)
SGEMM_JSON_FIELDS(CallHost, step, function)
SGEMM_JSON_FIELDS(HostReport, launches, local, refusal, bad_work_group, trace)
SGEMM_JSON_FIELDS(Build, engine, device, source, parameters, optimised, trace)
SGEMM_JSON_FIELDS(Load, shape, guarded_end, by_columns, in_place, red_zone_bytes, for_streams)
SGEMM_JSON_FIELDS(Run, launch, finite_poison, flush_caches, warm_ups, samples, end_to_end, mode,
                  keeps_c)
SGEMM_JSON_FIELDS(Panel, first, shape, launch)
SGEMM_JSON_FIELDS(Stream, panels, finite_poison)
SGEMM_JSON_FIELDS(Unload, audit)
SGEMM_JSON_FIELDS(TakeReadings, device, instrument, items)
SGEMM_JSON_FIELDS(RoundTrip, device, mode, bytes)
SGEMM_JSON_FIELDS(Readings, values, flops_per_instruction, full_clock_mhz, checksum)
SGEMM_JSON_FIELDS(Reply, cause, machine_fault, message, devices, signatures, samples, route,
                  transfer_ms, readings, host, driver_cuts_loops, empty_launch_ms)

namespace {

// MessagePack, since a compiler's log need not be UTF-8.
std::string to_bytes(const Json& value) {
  std::string bytes;
  Json::to_msgpack(value, bytes);
  return bytes;
}

template <size_t index = 0>
Request request_from(size_t kind, const Json& body) {
  if constexpr (index + 1 < std::variant_size_v<Request>) {
    if (kind != index) return request_from<index + 1>(kind, body);
  }
  return body.get<std::variant_alternative_t<index, Request>>();
}

// The parser recurses, so a deep message would overflow the stack. This walks one to a safe depth.
class DepthGauge : public nlohmann::json_sax<Json> {
 public:
  // Finding a key takes time in proportion to the number of keys.
  bool start_object(size_t size) override { return ++depth_ < kDeepest && size <= kMostKeys; }
  bool start_array(size_t /*size*/) override { return ++depth_ < kDeepest; }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(int64_t /*value*/) override { return true; }
  bool number_unsigned(uint64_t /*value*/) override { return true; }
  bool number_float(double value, const std::string& /*text*/) override {
    return std::isfinite(value);
  }
  bool string(std::string& /*value*/) override { return true; }
  bool key(std::string& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int kDeepest = 16;
  static constexpr size_t kMostKeys = 64;
  int depth_ = 0;
};

}  // namespace

std::string encode(const Request& request) {
  return to_bytes(Json::array(
      {request.index(), std::visit([](const auto& body) { return Json(body); }, request)}));
}

std::string encode(const Reply& reply) { return to_bytes(reply); }

Request decode_request(const std::string& bytes) {
  const Json message = Json::from_msgpack(bytes);
  return request_from(message.at(0).get<size_t>(), message.at(1));
}

Reply decode_reply(const std::string& bytes) {
  const auto garbled = [] {
    return KernelFault(Cause::crash, "the worker's answer is garbled; look for a stray write");
  };
  try {
    DepthGauge gauge;
    if (!Json::sax_parse(bytes, &gauge, Json::input_format_t::msgpack)) throw garbled();
    auto reply = Json::from_msgpack(bytes).get<Reply>();
    // Only the parent can find these causes, so a worker may not claim them.
    if (reply.cause == Cause::outside_kill || reply.cause == Cause::over_limit ||
        reply.cause == Cause::missing)
      throw garbled();
    return reply;
  } catch (const Json::exception&) {
    throw garbled();
  } catch (const InputError&) {
    throw garbled();
  }
}

KernelFault fault_of(const GuardHit& hit, std::string_view who) {
  const char name = name_of(hit.matrix);
  if (hit.index >= 0 && hit.index < hit.elements)
    return {Cause::changed_input,
            formatted("{} wrote to {}[{}]; the inputs must stay unchanged", who, name, hit.index)};
  const char* verb = hit.access == GuardHit::Access::read    ? "read"
                     : hit.access == GuardHit::Access::write ? "wrote"
                                                             : "accessed";
  return {
      Cause::overrun,
      formatted(
          "{} {} out of bounds at {}[{}], and {} has {}; check the bounds tests and the strides",
          who, verb, name, hit.index, name, counted(hit.elements, "element"))};
}

}  // namespace sgemm
