#include <filesystem>
#include <fstream>

#include "cli/tuning.h"

using nlohmann::json;

namespace {

// On a shape of the class that a Tuner tunes for.
Finished run_fast(const Tuner& tuner, const Tuner::Words& more = {}) {
  Tuner::Words words = {"100", "72", "88", "--kernel", "fast", "--time", "0.01", "--json"};
  words.insert(words.end(), more.begin(), more.end());
  Finished finished = sgemm_with(words, tuner.environment());
  REQUIRE(finished.code == 0);
  return finished;
}

json rows_of(const Finished& finished) { return json::parse(finished.out)["results"]; }

void change_stored(const std::string& path, const std::string& key, const json& value) {
  json stored = json::parse(slurp(path));
  stored["tunings"][0][json::json_pointer(key)] = value;
  std::ofstream(path) << stored;
}

}  // namespace

TEST_CASE("run takes the tuning that tune stored, and sets it aside once it fails") {
  const Tuner tuner;
  CHECK(rows_of(run_fast(tuner))[0]["tuning"].is_null());
  const json result = tuner.tune({"fast", "--budget", "1"});
  const std::string file = result["files"]["tuning"];
  CHECK(json::parse(slurp(file))["tunings"][0]["params"] == result["best"]["params"]);

  const std::string name = result["device"]["kind"] == "cpu" ? "BLOCK_M" : "BAND";
  change_stored(file, "/params/" + name, 77);
  const json tuned = rows_of(run_fast(tuner))[0];
  CHECK_THAT(tuned["settings"], Has(name + "=77"));
  CHECK(tuned["tuning"] == "tuned on 96x64x80");
  CHECK_THAT(rows_of(run_fast(tuner, {"--untuned"}))[0]["settings"], !Has("=77"));

  change_stored(file, "/params/" + name, 0);
  change_stored(file, "/driver", "an older driver");
  const Finished warned = run_fast(tuner);
  CHECK_THAT(warned.err, Has("an older driver") && Has("It is set aside"));
  CHECK(rows_of(warned)[0]["tuning"].is_null());
  CHECK_THAT(run_fast(tuner).err, !Has("warning"));
}

TEST_CASE("a tuned CLBlast gets a row beside the shipped one") {
  const Tuner tuner;
  Tuner::Words words = {"clblast", "--budget", "1"};
  for (const char* value :
       {"GEMMK=0", "MWG=32", "NWG=32", "KWG=16", "KWI=1", "MDIMC=8", "NDIMC=8", "MDIMA=8",
        "NDIMB=8", "VWM=4", "VWN=4", "STRM=0", "STRN=0", "SA=0", "SB=0"})
    words.insert(words.end(), {"-D", value});
  const json result = tuner.tune(words);
  CHECK(result["best"]["params"]["MWG"] == 32);
  CHECK(result["gain"] == result["best"]["vs_clblast"]);
  const bool slower = result["gain"] < 1 && result["within_noise"] == false;
  CHECK(result["files"].contains("tuning") == !slower);

  // Whether that one was stored depends on the device, so this is stored in its place.
  const json& device = result["device"];
  json tuning = {{"kernel", "clblast"},
                 {"device", device["name"]},
                 {"params", result["best"]["params"]},
                 {"m", 96},
                 {"n", 64},
                 {"k", 80},
                 {"batch", 1},
                 {"median_ms", 1}};
  for (const char* key : {"architecture", "vendor", "kind", "driver"}) tuning[key] = device[key];
  std::filesystem::create_directories(tuner.path("data/sgemm/tunings"));
  std::ofstream(tuner.path("data/sgemm/tunings/own.json"))
      << json{{"format", 1}, {"tunings", {tuning}}};
  const json rows = rows_of(run_fast(tuner));
  REQUIRE(rows.size() == 3);
  CHECK(rows[1]["settings"] == "as shipped");
  CHECK(rows[2]["kernel"] == "clblast_tuned");
  CHECK_THAT(rows[2]["settings"], Has("MWG=32"));
  CHECK(rows[0]["vs_clblast_tuned"].is_number());
}
