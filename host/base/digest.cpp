#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/format.h"

namespace sgemm {

std::string digest(const std::vector<std::string>& parts) {
  std::string whole;
  for (const std::string& part : parts) whole += formatted("{}:{}", part.size(), part);
  const XXH128_hash_t hash = XXH3_128bits(whole.data(), whole.size());
  return formatted("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace sgemm
