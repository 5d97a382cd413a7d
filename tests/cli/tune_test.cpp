#include <filesystem>

#include "base/strings.h"
#include "cli/tuning.h"

using nlohmann::json;

TEST_CASE("a bare file is tuned, and the tuned file runs as it stands") {
  const Tuner tuner;
  const std::string file = fixture("submissions/const-tile.cl");
  const json result = tuner.tune({file, "--constraint", "T <= 32"});
  CHECK(statuses_by("T", result) == std::map<int, std::string>{{8, "ok"}, {16, "ok"}, {32, "ok"}});
  CHECK(result["original"]["params"] == json{{"T", 16}});
  CHECK(result["gain"].get<double>() == Approx(result["original"]["median_ms"].get<double>() /
                                               result["best"]["median_ms"].get<double>()));
  CHECK(result["best"]["launch"]["local"] == json{"T", "T"});

  std::string expected = slurp(file);
  expected.replace(expected.find("16"), 2, result["best"]["params"]["T"].dump());
  CHECK(slurp(result["files"]["kernel"]) == expected);
  const Finished run =
      sgemm_with({"33", "44", "55", "--kernel", result["files"]["kernel"], "--time", "0.01"});
  CHECK(run.code == 0);
  CHECK_THAT(run.out, !Has("inferred"));
}

TEST_CASE("a file of the user's in --out stops a tuning before it starts") {
  const Tuner tuner;
  const std::string mine = tuner.write("out/results.csv", "my measurements\n");
  CHECK_THAT(tuner.tune({"tiled32"}, 2)["error"], Has("results.csv"));
  CHECK(slurp(mine) == "my measurements\n");
  CHECK_FALSE(std::filesystem::exists(tuner.path("out/journal.jsonl")));
}

TEST_CASE("a work-group that an inferred launch would make too large is not compiled") {
  const json result = Tuner().tune({fixture("submissions/const-tile.cl"), "--param", "T=8,16,72",
                                    "--strategy", "exhaustive", "--jobs", "2"});
  CHECK(statuses_by("T", result) == std::map<int, std::string>{{8, "ok"}, {16, "ok"}});
  CHECK_THAT(result["dropped"].dump(), Has("work-items\":1"));
}

TEST_CASE("of coupled constants, only those that go together are ok") {
  const json result = Tuner().tune(
      {fixture("tuning/coupled.cl"), "--param", "PER_ITEM=2,4", "--param", "STEP=4,8"});
  REQUIRE(result["evaluated"] == 4);
  for (const json& entry : result["configurations"]) {
    const json& values = entry["params"];
    CHECK((entry["status"] == "ok") ==
          (values["PER_ITEM"].get<int>() * values["STEP"].get<int>() == 16));
  }
}

TEST_CASE("a budget of 1 is the original, and a larger one goes on to a free local size") {
  const Tuner tuner;
  const std::string file = fixture("submissions/one-per-item.cl");
  const json first = tuner.tune({file, "--budget", "1"});
  CHECK(first["evaluated"] == 1);
  CHECK(first["best"]["params"] == json{{"LOCAL_X", 16}, {"LOCAL_Y", 16}});
  CHECK(first["within_noise"] == true);

  const json second = tuner.tune({file, "--budget", "3"});
  CHECK((second["evaluated"] == 3 && second["resumed"] == 1));
  const json& best = second["best"];
  CHECK(best["launch"]["local"] ==
        json{best["params"]["LOCAL_X"].dump(), best["params"]["LOCAL_Y"].dump()});
  CHECK(slurp(second["files"]["kernel"]) == slurp(file));
}

TEST_CASE("a space of one point has that winner, though the original is not in it") {
  const json result =
      Tuner().tune({fixture("tuning/modes.cl"), "--param", "MODE=5", "--budget", "1s"});
  CHECK(result["evaluated"] == 1);
  CHECK(result["best"]["params"] == json{{"MODE", 5}});
  CHECK(result["gain"].is_number());
}

TEST_CASE("a space of none is a bad input, and names what emptied it") {
  const Tuner tuner;
  CHECK_THAT(tuner.tune({"tiled32", "--constraint", "TILE > 999"}, 2)["error"], Has("TILE > 999"));
  CHECK_FALSE(std::filesystem::exists(tuner.path("out")));
  CHECK_THAT(tuner.tune({"naive", "--param", "GROUP=512"}, 2)["error"], Has("work-items"));
}

TEST_CASE("faults are outcomes, and a configuration that fails at the edges does not win") {
  const Tuner tuner;
  const json result = tuner.tune(
      {fixture("tuning/modes.cl"), "--param", "MODE=0..4", "--timeout", "8", "--jobs", "1"});
  CHECK(statuses_by("MODE", result) ==
        std::map<int, std::string>{
            {0, "ok"}, {1, "wrong"}, {2, "wrong"}, {3, "timeout"}, {4, "build_error"}});
  CHECK(result["best"]["params"]["MODE"] == 0);
  CHECK_THAT(result["notes"].dump(), Has("--size-only"));

  const json narrow = tuner.tune({fixture("tuning/modes.cl"), "--param", "MODE=2", "--size-only"});
  CHECK(narrow["best"]["wrong_on"][0] == json{130, 293, 237});
}

TEST_CASE("a winner needs no larger multiple, and takes no shorter length, than the original") {
  const Tuner tuner;
  const json result = tuner.tune({fixture("tuning/narrow.cl"), "--param", "STEP=2,8", "--param",
                                  "CAPACITY=640,1024", "--constraint", "K % STEP == 0"});
  REQUIRE(result["evaluated"] == 4);
  CHECK(result["best"]["params"] == json{{"CAPACITY", 1024}, {"STEP", 2}});
  for (const json& entry : result["configurations"])
    CHECK((entry["status"] == "ok") == (entry["params"] == result["best"]["params"]));
  CHECK_THAT(slurp(result["files"]["manifest"]), !Has("K % STEP"));
}

TEST_CASE("when every configuration fails there is a report, no tuned file, and exit code 1") {
  const Tuner tuner;
  const json result = tuner.tune({fixture("tuning/modes.cl"), "--param", "MODE=1,4"}, 1);
  CHECK(result["evaluated"] == 2);
  CHECK(result["best"].is_null());
  CHECK_FALSE(std::filesystem::exists(tuner.path("out/modes.tuned.cl")));
  CHECK_THAT(slurp(result["files"]["page"]), Has("no such mode"));
}

TEST_CASE("a T1 file is tuned with no other option") {
  const Scratch scratch;
  const Finished finished =
      sgemm_with({"tune", fixture("tuning/problem.json"), "--out", scratch.path(), "--json"});
  REQUIRE(finished.code == 0);
  const json result = json::parse(finished.out);
  CHECK(statuses_by("GROUP_X", result) == std::map<int, std::string>{{4, "ok"}, {8, "ok"}});
  CHECK(result["size"] == json{40, 50, 60});
}

TEST_CASE("mistakes in tune's options get exit code 2 and their cause") {
  const Tuner tuner;
  const auto error = [&](const Tuner::Words& words) -> std::string {
    return tuner.tune(words, 2)["error"];
  };
  CHECK_THAT(error({}), Has("name one kernel"));
  CHECK_THAT(error({"naive", "--size", "8,8"}), Has("--size takes M,N,K"));
  CHECK_THAT(error({"naive", "--param", "GROUP=8,x"}), Has("not 'x'"));
  CHECK_THAT(error({"naive", "--constraint", "GROUP >"}), Has("\n  GROUP >\n         ^"));
  CHECK_THAT(error({"naive", "--out", fixture("tuning/modes.cl")}), Has("cannot write in"));
  CHECK_THAT(error({"--replay", fixture("tuning/cache.json")}), Has("does not take 'size'"));
}

TEST_CASE("a padded kernel's tiles may grow, and a product of several launches is tuned") {
  const Tuner tuner;
  const std::string file = tuner.write(
      "flip.cl", "#define T 4\n" +
                     sgemm::replaced(
                         slurp(fixture("steps/two-kernels.cl")), "for (int k = 0; k < K; k++) s +=",
                         "for (int o = 0; o < K; o += T) for (int k = o; k < o + T; k++) s +="));
  const json result = tuner.tune({file, "--param", "T=4,32", "--pad", "--size", "24,16,20"});
  CHECK(statuses_by("T", result) == std::map<int, std::string>{{4, "ok"}, {32, "ok"}});
  const Finished run =
      sgemm_with({"9", "10", "11", "--kernel", result["files"]["kernel"], "--time", "0.01"});
  CHECK(run.code == 0);
  CHECK_THAT(run.out, Has("sgemm.pad takes") && Has("flip") && !Has("inferred"));
}
