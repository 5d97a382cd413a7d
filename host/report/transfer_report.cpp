#include "report/transfer_report.h"

#include "base/error.h"
#include "base/format.h"
#include "base/format_version.h"
#include "base/strings.h"
#include "report/json_report.h"
#include "report/table.h"
#include "report/text_report.h"

namespace sgemm {
namespace {

std::string transfer_advice(const TransferStudy& study) {
  const ModeOutcome* once = study.best_by(&ModeOutcome::total_ms);
  const ModeOutcome* filled = study.best_by(&ModeOutcome::moving_ms);
  if (once == nullptr || filled == nullptr) return "No transfer strategy works on this device.\n";
  std::string advice = formatted("Recommended: {}, which takes {} ms in total.",
                                 to_string(once->mode), figure(once->total_ms(), 3));
  for (const ModeOutcome& other : study.outcomes) {
    const double noise = std::max(once->spread.value_or(0), other.spread.value_or(0));
    if (&other != once && other.status == Status::ok && other.mode != TransferMode::host &&
        other.total_ms() <= once->total_ms() * (1 + noise))
      advice += formatted(" {} is as fast, within the noise.", to_string(other.mode));
  }
  return advice + formatted(
                      "\nIf the buffer is already filled, {} is fastest: the copy, the kernel and "
                      "the read take {} ms.\n",
                      to_string(filled->mode), figure(filled->moving_ms(), 3));
}

Json mode_name(const ModeOutcome* outcome) {
  return outcome != nullptr ? Json(to_string(outcome->mode)) : Json();
}

}  // namespace

std::string format_transfers(const TransferStudy& study) {
  TextRows rows = {{"strategy", "status"}};
  rows[0].insert(rows[0].end(), kPhaseNames.begin(), kPhaseNames.end());
  rows[0].insert(rows[0].end(), {"total", "spread"});
  std::string remarks;
  for (const ModeOutcome& outcome : study.outcomes) {
    const auto cell = [&](double ms) {
      return outcome.status == Status::ok
                 ? formatted("{:.{}f}", ms, study.bytes < 64 * kMebibyte ? 3 : 1)
                 : "-";
    };
    rows.push_back({std::string(to_string(outcome.mode)), std::string(to_string(outcome.status))});
    for (const double ms : outcome.phases_ms) rows.back().push_back(cell(ms));
    rows.back().insert(rows.back().end(), {cell(outcome.total_ms()), percentage(outcome.spread)});
    remarks += remark(rows.back().front(), outcome.message);
  }
  return formatted(
      "Moving {} to a kernel and back on {}\nTimes are in milliseconds, and each is the median of "
      "{}.\n\n{}\n{}{}",
      format_bytes(double(study.bytes)), device_title(study.device), counted(study.repeats, "run"),
      format_table(rows, 2), remarks, transfer_advice(study));
}

std::string transfers_json(const TransferStudy& study) {
  Json rows = Json::array();
  for (const ModeOutcome& outcome : study.outcomes) {
    const auto if_ok = [&](double ms) { return outcome.status == Status::ok ? Json(ms) : Json(); };
    Json phases;
    for (size_t i = 0; i < kPhaseNames.size(); i++)
      phases[std::string(kPhaseNames[i])] = if_ok(outcome.phases_ms[i]);
    rows.push_back({{"name", to_string(outcome.mode)},
                    {"status", to_string(outcome.status)},
                    {"message", outcome.message},
                    {"phases_ms", phases},
                    {"total_ms", if_ok(outcome.total_ms())},
                    {"spread", outcome.spread}});
  }
  return json_document(
      {{"device", device_json(study.device)},
       {"bytes", study.bytes},
       {"repeats", study.repeats},
       {"strategies", rows},
       {"recommended", mode_name(study.best_by(&ModeOutcome::total_ms))},
       {"quickest_once_filled", mode_name(study.best_by(&ModeOutcome::moving_ms))}});
}

std::optional<TransferStudy> parse_transfers(std::string_view json) {
  try {
    const Json document = Json::parse(json);
    const Json& device = document.at("device");
    TransferStudy study{{.name = device.at("name"), .compute_units = device.at("compute_units")},
                        document.at("bytes"),
                        document.at("repeats")};
    for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu}) {
      if (device.at("kind") == to_string(kind)) study.device.kind = kind;
    }
    for (const Json& row : document.at("strategies")) {
      ModeOutcome outcome{parse_transfer_mode(row.at("name").get<std::string>()),
                          parse_status(row.at("status").get<std::string>()), row.at("message")};
      for (size_t i = 0; i < kPhaseNames.size() && outcome.status == Status::ok; i++)
        outcome.phases_ms[i] = row.at("phases_ms").at(std::string(kPhaseNames[i]));
      row.at("spread").get_to(outcome.spread);
      study.outcomes.push_back(outcome);
    }
    require_known_format(document.at("format"), 1, "it");
    return study.outcomes.empty() ? std::nullopt : std::optional(study);
  } catch (const Json::exception&) {
    return {};
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace sgemm
