// That `ok` means the same, and was checked, in run, tune and grade.

#include "base/strings.h"
#include "cli/grading.h"
#include "cli/tuning.h"
#include "harness/races/simulator.h"
#include "harness/worker/linux/spawn.h"

using nlohmann::json;
using sgemm::replaced;

namespace {

namespace fs = std::filesystem;

const std::string kOneSmallShape = "[correctness]\nshapes = [[35, 17, 29]]\n";

std::string without_edge_test() {
  return replaced(Classroom::sample("one-per-item"), "if (i >= M || j >= N) return;", "");
}

// Its second barrier is there only if the condition holds.
std::string with_barrier_if(const std::string& condition) {
  return replaced(Classroom::sample("missing-barrier"), "b[k][x];",
                  "b[k][x]; if (" + condition + ") barrier(CLK_LOCAL_MEM_FENCE);");
}

// A PATH with the linker that PoCL needs, and with this script as its oclgrind, if any.
std::string path_with(const Scratch& scratch, const std::string& script) {
  fs::create_symlink(sgemm::find_program("ld"), scratch.path("ld"));
  if (!script.empty())
    fs::permissions(scratch.write("oclgrind", "#!/bin/sh\n" + script), fs::perms::owner_all);
  return "PATH=" + scratch.path();
}

json run_rows(Classroom::Words words, const Classroom::Words& environment = {}) {
  words.insert(words.end(), {"-n", "1", "--device", "cpu", "--json"});
  return json::parse(sgemm_with(words, environment).out)["results"];
}

}  // namespace

TEST_CASE("run and grade give each shape the same status") {
  const Classroom room("[correctness]\npoints = 100\nshapes = [[32, 208, 64], [35, 17, 29]]\n");
  struct Expected {
    std::string id, source, shapes, summary;
  };
  const std::vector<Expected> all = {
      {"off-by-one", replaced(Classroom::sample("one-per-item"), ">=", ">"), "ok unsafe",
       "partial 50.0"},
      {"tiled", slurp(fixture("faults/tile-from-local-size.cl")), "ok unsafe", "partial 50.0"},
      {"exact", without_edge_test(), "ok ok", "ok 100.0"},
      {"alpha", slurp(fixture("faults/alpha-beta.cl")), "wrong wrong", "wrong 0.0"},
      {"writes-input", Classroom::sample("writes-input"), "unsafe unsafe", "unsafe 0.0"},
      {"ragged-race", with_barrier_if("K % T == 0"), "ok unsafe", "partial 75.0"},
      {"large-race", with_barrier_if("N < 200"), "unsafe ok", "unsafe 50.0"}};
  Classroom::Words kernels;
  for (const Expected& each : all) {
    room.hand_in(each.id, each.source);
    kernels.insert(kernels.end(), {"--kernel", room.path("class/" + each.id + "/kernel.cl")});
  }
  const auto run_on = [&](Classroom::Words sizes) {
    sizes.insert(sizes.end(), kernels.begin(), kernels.end());
    return run_rows(sizes);
  };
  const auto both = [](const json& first, const json& second) {
    return first["status"].get<std::string>() + " " + second["status"].get<std::string>();
  };
  const json grades = room.grade();
  const json multiple = run_on({"32", "208", "64"});
  const json ragged = run_on({"35", "17", "29"});
  for (size_t i = 0; i < all.size(); i++) {
    const json& grade = grades[all[i].id];
    INFO(all[i].id);
    CHECK_THAT(summary_of(grade), Has(all[i].summary));
    CHECK(both(grade["shapes"][0], grade["shapes"][1]) == all[i].shapes);
    CHECK(both(multiple[i], ragged[i]) == all[i].shapes);
    CHECK(grade["review"].empty());
  }
}

TEST_CASE("run simulates each version of a file once, and says when it cannot") {
  const Scratch counted;
  const Classroom::Words environment = {path_with(
      counted,
      "echo >>" + counted.path("calls") + "\nexec " + sgemm::find_oclgrind().string() + " \"$@\"")};
  const auto run_on = [&](const std::string& size, const Classroom::Words& with) {
    return run_rows({size, size, size, "--kernel", counted.path("k.cl")}, with)[0];
  };
  counted.write("k.cl", with_barrier_if("1"));
  CHECK(run_on("40", environment)["notes"].empty());
  const std::string calls = slurp(counted.path("calls"));
  CHECK(!calls.empty());
  CHECK(run_on("50", environment)["status"] == "ok");
  CHECK(slurp(counted.path("calls")) == calls);
  counted.write("k.cl", with_barrier_if("0"));
  CHECK_THAT(run_on("50", environment)["message"], Has("k.cl:11: a data race"));

  const Scratch absent;
  CHECK_THAT(run_on("50", {path_with(absent, "")})["notes"][0],
             Has("not checked: Races") && Has("apt install oclgrind"));
  const Scratch broken;
  CHECK_THAT(run_on("50", {path_with(broken, "exit 0")})["notes"][0], Has("not checked: Races"));
}

TEST_CASE("grade does not start without an Oclgrind that works, unless the rubric turns it off") {
  const Classroom room(kOneSmallShape);
  room.hand_in_sample("missing-barrier");
  const Scratch absent;
  const Scratch broken;
  const std::string without = path_with(absent, "");
  for (const std::string& path : {without, path_with(broken, "exit 0")}) {
    const Finished refused = sgemm_with(room.command(), {path});
    CHECK(refused.code == 3);
    CHECK_THAT(refused.err, Has("Install") && Has("oclgrind_seconds = 0"));
    CHECK(!fs::exists(room.path("out/grades.json")));
  }
  room.set_rubric(kOneSmallShape + "[limits]\noclgrind_seconds = 0\n");
  CHECK(room.grade({"--no-sandbox"}, {without})["missing-barrier"]["status"] == "ok");
  // A verdict from outside the sandbox is not passed off as one from inside.
  CHECK(room.grade()["missing-barrier"]["resumed"] == !sgemm::sandbox_obstacle().empty());
}

TEST_CASE("what Oclgrind cannot run keeps its score, and goes to a person") {
  const Classroom room(kOneSmallShape);
  const std::string plain = Classroom::sample("one-per-item");
  room.hand_in("plain", plain);
  room.hand_in("foreign",
               replaced(plain, "sum = 0.0f", "sum = 0.0f * __builtin_readcyclecounter()"));
  const json grades = room.grade();
  for (const json& grade : grades) CHECK_THAT(summary_of(grade), Has("ok 60.0"));
  CHECK(grades["plain"]["review"].empty());
  CHECK_THAT(grades["foreign"]["review"][0], Has("Oclgrind cannot run this kernel"));

  // The records of another Oclgrind are made again.
  fs::remove_all(room.path("class/foreign"));
  const std::string journal = "out/records/journal.jsonl";
  room.write(journal, replaced(slurp(room.path(journal)), sgemm::oclgrind_identity(), "another"));
  CHECK(room.grade()["plain"]["resumed"] == false);
}

TEST_CASE("a configuration that races does not win, even from a journal that never looked") {
  const Scratch scratch;
  const Tuner tuner;
  const Tuner::Words words = {scratch.write("k.cl", "#define SAFE 1\n" + with_barrier_if("SAFE")),
                              "--param", "SAFE=0", "--size-only"};
  const Finished blind = sgemm_with(tuner.command(words), {path_with(scratch, "")});
  CHECK_THAT(json::parse(blind.out)["notes"].dump(), Has("Not checked: Races"));
  const json result = tuner.tune(words, 1);
  CHECK(result["best"].is_null());
  CHECK_THAT(result["configurations"][0]["message"], Has("k.cl:12: a data race"));
}

TEST_CASE("tune checks alpha, and keeps an exact grid exact") {
  CHECK_THAT(
      Tuner().tune({fixture("faults/alpha-beta.cl"), "--budget", "1"}, 1)["original"]["message"],
      Has("with alpha = -0.5"));
  const Scratch scratch;
  const Tuner tuner;
  const json result =
      tuner.tune({scratch.write("k.cl", without_edge_test()), "--param", "LOCAL_X=64"});
  CHECK(result["best"]["wrong_on"].empty());
  CHECK(run_rows({"35", "17", "29", "--kernel", result["files"]["kernel"]})[0]["status"] == "ok");
}

TEST_CASE("Gradescope's script keeps the sandbox after a fault of the machine") {
  const Scratch scratch;
  scratch.write("source/rubric.toml", kOneSmallShape);
  scratch.write("source/visibility.txt", "visible");
  scratch.write("submission/kernel.cl", Classroom::sample("one-per-item"));
  fs::create_symlink(sgemm_program(), scratch.path("source/sgemm"));
  const std::string script =
      scratch.write("run_autograder", slurp("data/gradescope/run_autograder"));
  const Finished finished = Command({"-x", script}, {"TMPDIR=/nonexistent"}, "bash").wait();
  CHECK(finished.code == 3);
  CHECK(sgemm::contains(finished.err, "--user nobody") ==
        (geteuid() == 0 && !sgemm::sandbox_obstacle().empty()));
  CHECK_THAT(slurp(scratch.path("results/results.json")), Has("did not finish"));
}

TEST_CASE("run and bench do not overwrite their own inputs") {
  const Scratch scratch;
  const std::string shapes = scratch.write("shapes.csv", "m,n,k\n8,8,8\n");
  const std::string kernel = scratch.write("k.cl", Classroom::sample("one-per-item"));
  for (const Classroom::Words& words : std::vector<Classroom::Words>{
           {"bench", "--shapes", shapes, "--csv", scratch.path("./shapes.csv")},
           {"8", "8", "8", "--kernel", kernel, "--save-c", kernel},
           {"8", "8", "8", "--csv", scratch.path("c"), "--save-c", scratch.path("c")}}) {
    const Finished refused = sgemm_with(words);
    CHECK(refused.code == 2);
    CHECK_THAT(refused.err, Has("would replace"));
  }
}
