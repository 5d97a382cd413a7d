// One of each command, which scripts/test-drivers also runs on other drivers.

#include "cli/grading.h"
#include "cli/tuning.h"
#include "support/driver.h"

using nlohmann::json;

namespace {

json printed_by(const Finished& finished) {
  INFO(finished.err);
  return json::parse(finished.out);
}

std::string blame_of(const json& device) {
  return "the driver, " + device["platform"].get<std::string>() + " " +
         device["driver"].get<std::string>() + ", is at fault";
}

}  // namespace

TEST_CASE("run finds every built-in kernel right, and times it") {
  const Finished run = sgemm_with({"130", "93", "77", "--time", "0.01", "--json"});
  CHECK(run.code == 0);
  const json rows = printed_by(run)["results"];
  REQUIRE(rows.size() == 7);
  for (const json& row : rows) {
    INFO(row.dump());
    if (row["kernel"] == "split" && row["status"] == "unsupported") continue;
    CHECK(row["status"] == "ok");
    CHECK(row["error"] < 1e-6);
    // No device does that in 100 ns, as rusticl's events would have it.
    CHECK(row["median_ms"] > 1e-4);
    CHECK((row["upload_ms"].is_null() || row["upload_ms"] > 1e-4));
    CHECK(row["empty_launch_ms"].is_null() ==
          (row["route"].is_null() && row["kernel"] != "fast" && row["kernel"] != "auto"));
  }
}

TEST_CASE("a long loop runs to its end, or else the driver is blamed") {
  const Finished run =
      sgemm_with({"3", "3", "100000", "--kernel", fixture("submissions/one-per-item.cl"), "--local",
                  "4,4", "--time", "0.01", "--json"});
  const json result = printed_by(run);
  const json& row = result["results"][0];
  if (!driver_cuts_loops()) {
    CHECK(row["status"] == "ok");
    return;
  }
  CHECK(run.code == 1);
  CHECK(row["status"] == "unsupported");
  CHECK_THAT(row["message"], Has(blame_of(result["device"])) && Has("65,535"));
  CHECK(row["median_ms"].is_null());
  // Without Oclgrind, in which it would hang for a minute.
  const Finished endless =
      sgemm_with({"8", "8", "8", "--kernel", fixture("submissions/never-ends.cl"), "--json"},
                 {"PATH=/nonexistent"});
  CHECK_THAT(printed_by(endless)["results"][0]["message"],
             Has(result["device"]["driver"].get<std::string>() + ", deletes an endless loop"));
  const Classroom room("host = true\n[limits]\noclgrind_seconds = 0\n");
  room.hand_in_sample("one-per-item");
  const Finished grade = sgemm_with(room.command({"--device", "0"}));
  CHECK(grade.code == 3);
  CHECK_THAT(grade.err, Has(blame_of(result["device"])) && Has("host code cannot be graded"));
}

TEST_CASE("tune tries each value of a kernel's constant") {
  const json result = Tuner().tune({"tiled32", "--param", "TILE=8,16", "--param", "GROUP_ROWS=8"});
  CHECK(statuses_by("TILE", result).at(8) == "ok");
  CHECK(statuses_by("TILE", result).at(16) == "ok");
}

TEST_CASE("grade gives its verdicts in the sandbox, with reg64x32 as the reference") {
  const Classroom room(
      "[correctness]\nshapes = [[37, 21, 45]]\npoints = [10]\n"
      "[speed]\nshape = [128, 128, 128]\npoints = 10\n");
  for (const char* name :
       {"const-tile", "drops-last-term", "inline-asm", "writes-input", "syntax-error"})
    room.hand_in_sample(name);
  const json grades = room.grade({"--device", "0"});
  CHECK(grades["const-tile"]["status"] == "ok");
  CHECK(grades["const-tile"]["score"] >= 10);
  CHECK_THAT(summary_of(grades["drops-last-term"]), Has("wrong 0.0"));
  CHECK(grades["inline-asm"]["status"] == "refused");
  CHECK(grades["writes-input"]["status"] == "unsafe");
  CHECK_THAT(summary_of(grades["syntax-error"]), Has("build_error 0.0: kernel.cl:4"));
}

TEST_CASE("selftest passes but for what the driver is known to do wrong, and writes its report") {
  const Scratch scratch;
  const Finished test = sgemm_with({"selftest", "--out", scratch.path("report.txt"), "--json"});
  const json result = printed_by(test);
  const bool cuts_loops = driver_cuts_loops();
  CHECK(test.code == int{cuts_loops});
  REQUIRE(result["checks"].size() >= 17);
  for (const json& check : result["checks"]) {
    INFO(check.dump());
    const std::string name = check["name"];
    if (cuts_loops && sgemm::contains(name, "100,000 rounds")) {
      CHECK(check["result"] == "failed");
      CHECK_THAT(check["message"], Has(blame_of(result["device"])));
    } else if (check["group"] == "sandbox" && !sgemm::sandbox_obstacle().empty()) {
      say_skipped(name);
    } else if (!name.starts_with("split") || check["result"] != "not run") {
      CHECK(check["result"] == "passed");
    }
    CHECK_THAT(slurp(scratch.path("report.txt")), Has(name));
  }
}
