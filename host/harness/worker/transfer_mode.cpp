#include "harness/worker/transfer_mode.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

TransferMode parse_transfer_mode(std::string_view word) {
  const auto* found = std::find(kTransferModeNames.begin(), kTransferModeNames.end(),
                                replaced(lowercase(word), "-", "_"));
  if (found != kTransferModeNames.end()) return TransferMode(found - kTransferModeNames.begin());
  throw InputError(formatted("{} is not a transfer mode; the modes are {}", quote(word),
                             join({kTransferModeNames.begin(), kTransferModeNames.end()}, ", ")));
}

}  // namespace sgemm
