#include "base/error.h"
#include "base/files.h"
#include "harness/races/simulator.h"
#include "harness/worker/plain_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Diagnosis, mistake, detail, place)
SGEMM_JSON_FIELDS(Finding, cause, text, diagnosis)
SGEMM_JSON_FIELDS(Simulation, findings, gap, sample)

namespace {

constexpr int kSimulationFormat = 3;

std::filesystem::path simulation_file(const std::string& key) {
  return cache_directory() / "races" / (key + ".json");
}

}  // namespace

std::optional<Simulation> cached_simulation(const std::string& key) {
  try {
    const auto json = Json::parse(read_file(simulation_file(key), kMebibyte));
    if (json.at("format") != kSimulationFormat) return std::nullopt;
    return json.get<Simulation>();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void cache_simulation(const std::string& key, const Simulation& simulation) {
  Json json = simulation;
  json["format"] = kSimulationFormat;
  try {
    create_folder(simulation_file(key).parent_path());
    write_file(simulation_file(key), {json_text(json)});
  } catch (const MachineError&) {
    return;
  }
}

}  // namespace sgemm
