#include "core/way.h"

#include <algorithm>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"

namespace sgemm {

Way parse_way(std::string_view word) {
  const auto* found =
      std::find(kWayNames.begin(), kWayNames.end(), replaced(lowercase(word), "-", "_"));
  if (found != kWayNames.end()) return Way(found - kWayNames.begin());
  throw InputError(formatted("{} is no way to transfer; the ways are {}", quote(word),
                             join({kWayNames.begin(), kWayNames.end()}, ", ")));
}

}  // namespace sgemm
