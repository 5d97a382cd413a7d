#pragma once

#include "probe/transfer_study.h"

namespace sgemm {

std::string format_transfers(const TransferStudy& study);
std::string transfers_json(const TransferStudy& study);
// Of its device, only the name, kind and compute units. Nothing if the text is not all of one.
std::optional<TransferStudy> parse_transfers(std::string_view json);

}  // namespace sgemm
