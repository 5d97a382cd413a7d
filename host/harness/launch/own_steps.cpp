#include "harness/launch/own_steps.h"

#include "base/format.h"

namespace sgemm {
namespace {

Parameter floats_named(const char* name) { return {name, "float", AddressSpace::global}; }
Parameter int_named(const char* name) { return {name, "int"}; }

}  // namespace

const Signature& own_transpose_signature() {
  static const Signature signature{
      "sgemm.transpose",
      {int_named("lines"), int_named("length"), floats_named("in"), floats_named("out")}};
  return signature;
}

Step own_transpose(const std::string& lines, const std::string& length, const std::string& from,
                   const std::string& to) {
  return {own_transpose_signature(),
          {lines, length, from, to},
          {"32", "4"},
          {length, formatted("ceil_div({}, 32) * 4", lines)}};
}

}  // namespace sgemm
