// Several devices in one machine, and panels.
#include "base/strings.h"
#include "cli/grading.h"
#include "cli/tuning.h"

using nlohmann::json;

namespace {

const Classroom::Words kTwoDevices = {"POCL_DEVICES=pthread pthread",
                                      "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"};

const Classroom::Words kUnlikeDevices = {"POCL_DEVICES=pthread basic", kTwoDevices[1]};

json spread_rows(const std::string& words, int exit_code = 0,
                 const Classroom::Words& devices = kTwoDevices) {
  const Finished finished =
      sgemm_with(sgemm::split(words + " --device all -n 1 --json", ' '), devices);
  INFO(words << ": " << finished.err << finished.out);
  REQUIRE(finished.code == exit_code);
  return json::parse(finished.out)["results"];
}

int64_t total_of(const json& row, const char* key) {
  int64_t total = 0;
  for (const json& device : row["devices"]) total += device[key].get<int64_t>();
  return total;
}

}  // namespace

TEST_CASE("two devices share ragged shapes, a single row, and panels under a memory cap") {
  for (const json& row : spread_rows("347 171 233 --kernel fast --kernel tiled32")) {
    CHECK((row["status"] == "ok" && row["error"] < 1e-6 && total_of(row, "rows") == 347));
    CHECK((row["devices"].size() == 2 && row["devices"][1]["index"] == 1));
  }
  for (const json& row : spread_rows("1 130 77 --kernel fast --batch 3"))
    CHECK((row["status"] == "ok" && total_of(row, "rows") == 1 && total_of(row, "panels") == 3));
  for (const json& row : spread_rows("347 171 233 --kernel fast", 0, kUnlikeDevices))
    CHECK((row["status"] == "ok" && row["error"] < 1e-6 && total_of(row, "rows") == 347));
  // No panel may have over 1365 elements, so K is cut too.
  for (const json& row : spread_rows("37 21 3001 --memory 64KiB --kernel fast --kernel " +
                                     fixture("styles/column-major.cl")))
    CHECK((row["status"] == "ok" && row["error"] < 1e-6 &&
           total_of(row, "panels") >= 37 * 3001 / 1365));
}

TEST_CASE("panels keep a kernel's tiles whole, and hide none of its faults") {
  const json rows =
      spread_rows("512 384 128 --memory 3MiB --kernel " + fixture("submissions/multiples-only.cl") +
                      " --kernel " + fixture("submissions/reads-past-end.cl") + " --kernel split",
                  1);
  CHECK((rows[0]["status"] == "ok" && total_of(rows[0], "panels") > 1));
  CHECK((rows[1]["status"] == "unsafe" && rows[2]["status"] == "unsupported"));
}

TEST_CASE("tune and grade use devices that are alike together, and never mix those that are not") {
  const Tuner tuner;
  const Tuner::Words words = tuner.command(
      {fixture("tuning/modes.cl"), "--param", "MODE=0,1,5,6", "--budget", "3", "--device", "all"});
  const json alike = json::parse(sgemm_with(words, kTwoDevices).out);
  CHECK((alike["evaluated"] == 3 && alike["other_devices"].empty()));
  const json apart = json::parse(sgemm_with(tuner.command({fixture("tuning/modes.cl"), "--param",
                                                           "MODE=0", "--device", "all"}),
                                            kUnlikeDevices)
                                     .out);
  CHECK((apart["other_devices"].size() == 1 &&
         apart["other_devices"][0]["device"]["name"] != apart["device"]["name"]));
  CHECK(std::filesystem::exists(tuner.path("out/device-1/modes.tuned.cl")));

  const Classroom room("[correctness]\nshapes = [[37, 21, 45]]\n[limits]\noclgrind_seconds = 0\n");
  for (const char* name : {"one-per-item", "syntax-error", "drops-last-term"})
    room.hand_in_sample(name);
  const json grades = room.grade({"--device", "all"}, kTwoDevices);
  CHECK((grades["one-per-item"]["score"] == 60 &&
         grades["syntax-error"]["status"] == "build_error" &&
         grades["drops-last-term"]["status"] == "wrong"));
  std::filesystem::remove_all(room.path("class"));
  room.hand_in("nothing", "", "notes.txt");
  CHECK_THAT(sgemm_with(room.command({"--device", "all"}), kUnlikeDevices).err,
             Has("device 1 (") && Has("is left out"));
}
