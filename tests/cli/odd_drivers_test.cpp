// The ways of drivers that are not at hand, played by tests/preload/odd_driver.cpp.

#include "cli/grading.h"

using nlohmann::json;

namespace {

std::vector<std::string> with_driver(const std::string& way) {
  const auto module = std::filesystem::path(sgemm_program()).replace_filename("libodd_driver.so");
  return {"LD_PRELOAD=" + module.string(), "SGEMM_TEST_DRIVER=" + way};
}

struct OddRun {
  int code;
  json row;
};

OddRun run_with_driver(const std::string& way, std::vector<std::string> words) {
  words.insert(words.end(), {"--device", "cpu", "--time", "0.01", "--json"});
  const Finished finished = sgemm_with(words, with_driver(way));
  INFO(finished.err);
  return {finished.code, json::parse(finished.out).at("results").at(0)};
}

}  // namespace

TEST_CASE("on AMD's driver, a kernel may require a work-group above the device's 256") {
  const Classroom room("[correctness]\nshapes = [[37, 21, 45]]\npoints = [10]\n");
  const std::string source =
      sgemm::replaced(Classroom::sample("one-per-item"), "__kernel",
                      "__kernel __attribute__((reqd_work_group_size(32, 32, 1)))");
  room.hand_in("large", source);
  const json grade = room.grade({"--no-sandbox"}, with_driver("amd"))["large"];
  CHECK_THAT(summary_of(grade), Has("ok 10.0"));
  CHECK(grade["launch"]["local"] == json{32, 32});
  CHECK(grade["unchecked"].empty());

  const OddRun plain = run_with_driver(
      "amd",
      {"40", "40", "40", "--kernel", fixture("submissions/one-per-item.cl"), "--local", "32,32"});
  CHECK(plain.row["status"] == "refused");
  CHECK_THAT(plain.row["message"], Has("allows 256"));
}

TEST_CASE("a driver's own failure is reported as the driver's, and costs no points") {
  const std::string way = GENERATE("no-memory", "compiler-crash");
  const Classroom room(
      "[correctness]\nshapes = [[37, 21, 45]]\npoints = [10]\n[limits]\noclgrind_seconds = 0\n");
  room.hand_in("unlucky", sgemm::replaced(Classroom::sample("one-per-item"), "sgemm", "unlucky"));
  room.hand_in_sample("one-per-item");

  const OddRun run =
      run_with_driver(way, {"40", "40", "40", "--kernel", room.path("class/unlucky/kernel.cl")});
  CHECK(run.code == 1);
  CHECK(run.row["status"] == "unsupported");
  CHECK_THAT(run.row["message"], Has("the driver, ") && Has("is at fault"));

  sgemm_with(room.command({"--no-sandbox"}), with_driver(way));
  const json grades = json::parse(slurp(room.path("out/grades.json")))["submissions"];
  CHECK(grades[0]["score"] == 10);
  CHECK(grades[1]["score"].is_null());
  CHECK_THAT(grades[1].dump(), Has("is at fault"));
  // Nothing was stored against it, so a driver that works gives it its mark.
  CHECK_THAT(summary_of(room.grade({"--no-sandbox"})["unlucky"]), Has("ok 10.0"));
}

TEST_CASE("markers that are stamped early do not give the time") {
  const OddRun run = run_with_driver("early-markers", {"128", "128", "128", "--kernel", "naive"});
  CHECK(run.row["status"] == "ok");
  // By the markers, it would have taken a nanosecond.
  CHECK(run.row["median_ms"] > 1e-3);
  CHECK(run.row["notes"].empty());
}

TEST_CASE("a CPU driver that copies the host's memory gets red zones in place of guard pages") {
  const OddRun run = run_with_driver(
      "copies",
      {"20", "30", "10", "--kernel", fixture("faults/stray.cl"), "-D", "STRAY=C[M * N] = 0"});
  CHECK_THAT(run.row["message"], Has("the kernel wrote out of bounds at C[600]"));
}
