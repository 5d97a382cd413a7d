#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sgemm {

enum class AddressSpace { value, global, local };

struct Parameter {
  std::string name;
  std::string type;  // without the pointer's star
  AddressSpace space = AddressSpace::value;
  bool read_only = false;
};

// A kernel function, as the compiler describes it.
struct Signature {
  std::string entry;
  std::vector<Parameter> parameters;
  std::vector<int64_t> required_local;  // from reqd_work_group_size, or empty
  int64_t local_bytes = 0;              // of its own __local arrays
  int64_t most_items = 0;               // of a work-group, by the driver
};

// Drivers report a type by its typedef's name.
void resolve_typedefs(Signature& signature, const std::map<std::string, std::string>& typedefs);

// Some drivers report this much local memory for a kernel that declares none.
constexpr int64_t kDriversOwnBytes = 16;

bool uses_local_memory(const Signature& signature);

// The bytes of the __local arrays that the kernel function `entry` declares, read from the source.
// It leaves out any whose type or size it cannot work out, so the true figure may be larger.
int64_t declared_local_bytes(std::string_view source, std::string_view entry);

// A __global pointer to anything but an int, in which some hosts pass a size.
bool may_be_matrix(const Parameter& parameter);
// The number of such parameters.
int global_pointers(const Signature& signature);

// The bytes of an integer type, or 0 for any other.
int integer_bytes(const std::string& type);

// The floats in float, float2 ... float16, or 0 for any other type.
int float_lanes(const std::string& type);

// "parameter 6 of sgemm, `float K`,"
std::string describe_parameter(const Signature& signature, size_t index);

}  // namespace sgemm
