// probe, transfer, explain, and run --end-to-end.

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "cli/browser.h"
#include "support/processes.h"

namespace {

using Arguments = std::vector<std::string>;

const std::string kWithoutDevices = "OCL_ICD_VENDORS=/nonexistent/";

nlohmann::json document_of(Arguments words, const Arguments& environment = {}) {
  words.emplace_back("--json");
  const Finished run = sgemm_with(words, environment);
  INFO(run.err);
  REQUIRE(run.code == 0);
  return nlohmann::json::parse(run.out);
}

nlohmann::json entry_named(const nlohmann::json& list, const std::string& name) {
  for (const nlohmann::json& entry : list) {
    if (entry["name"] == name) return entry;
  }
  FAIL("there is no " << name);
  return {};
}

}  // namespace

TEST_CASE("explain gives whole-device totals for merged batch entries, with no device") {
  const nlohmann::json document =
      document_of({"explain", "32", "32", "256", "--batch", "2048", "--dtype", "bf16", "--cores",
                   "32", "--core-flops", "15.1875e12", "--merge", "4"},
                  {kWithoutDevices});
  const nlohmann::json merged = entry_named(document["strategies"], "merge_batch");
  CHECK(merged["flops_per_step"] == 8388608);
  CHECK(merged["steps_per_core"] == 16);
  CHECK(merged["flops_per_core"] == 134217728);
  CHECK(merged["flops"] == 4294967296);
  CHECK(merged["read_bytes"] == 67108864);
  CHECK(merged["compute_us"].get<double>() == Approx(8.837).margin(0.0005));
  CHECK(merged["redundant_share"] == 0.75);
  CHECK(merged["memory_us"].is_null());
  CHECK(entry_named(document["strategies"], "iter_batch")["flops"] == 1073741824);
  CHECK(document["recommended"] == "iter_batch");
}

TEST_CASE("explain turns a file of cases into recommendations, however it was saved") {
  const Scratch folder;
  const auto recommendations = [&](const std::string& text) {
    const Finished run =
        sgemm_with({"explain", "--cases", folder.write("cases.csv", text), "--profile", "h100",
                    "--csv", folder.path("out.csv"), "--html", folder.path("out.html")},
                   {kWithoutDevices});
    return run.code == 0 ? slurp(folder.path("out.csv")) : run.err;
  };
  const std::string clean = recommendations(
      "name,m,n,k,batch,dtype,merge\n=<b>deep,128,128,65536,,,\nheads,32,32,256,2048,bf16,4\n");
  const Arguments rows = sgemm::split(clean, '\n');
  REQUIRE(rows.size() == 4);
  CHECK_THAT(rows[0], Has("recommended,tile_m,tile_n,flops,redundant_share,read_bytes"));
  CHECK_THAT(rows[1], Has("1,'=<b>deep,128,128,65536,1,f32,fast,132,") && Has(",split_k,"));
  CHECK_THAT(rows[2], Has(",bf16,ideal,") && Has(",iter_batch,32,32,1073741824,0,67108864,"));
  CHECK(
      recommendations("\xef\xbb\xbfMy "
                      "cases;;\r\n\r\nName;M;N;K;Batch;DType;Merge\r\n=<b>deep;128;128;65536;;;\r\n"
                      ";;;;;;\r\nheads;32;32;256;2048;BF16;4,0\r\n") == clean);
  if (const auto page = browse(folder.path("out.html")))
    CHECK_THAT(*page,
               Has("=&lt;b&gt;deep: split_k") && Has("<circle class=\"predicted\"") && !Has("nan"));
  CHECK_THAT(recommendations("m,n,k,dtype\n\n8,8,8,int8\n"),
             Has("cases.csv:3: dtype must be f32, f16 or bf16"));
}

TEST_CASE("a question that cannot be answered gets exit code 2, and its cause") {
  const auto refusal = [](const std::string& line) {
    const Finished run = sgemm_with(sgemm::split(line, ' '));
    CHECK(run.code == 2);
    return run.err;
  };
  CHECK_THAT(refusal("explain 8 8 8 --cores 4"), Has("go together"));
  CHECK_THAT(refusal("explain 8 8 8 --cores 4 --core-flops nan"), Has("such as 15e12"));
  CHECK_THAT(refusal("explain 8 8 8 --profile h100 --batch 2 --merge 4"), Has("cannot be merged"));
  CHECK_THAT(refusal("explain 8 8 8 --dtype f16 --measure"),
             Has("--measure times the built-in f32 kernels"));
  CHECK_THAT(refusal("explain 2000000000 2000000000 8 --profile h100"),
             Has("too large to explain"));
  CHECK_THAT(refusal("explain 8 8 8 --profile README.md"), Has("not a profile"));
  CHECK_THAT(refusal("transfer --size 1023"), Has("multiple of 4"));
  CHECK_THAT(refusal("transfer --size 9000GiB"), Has("lower --size"));
  CHECK_THAT(refusal("8 8 8 --end-to-end teleport"), Has("the modes are pageable, pinned"));
  CHECK_THAT(refusal("8 8 8 --end-to-end host"), Has("--peer openblas"));
}

TEST_CASE("probe stores a profile, by which run shows shares and explain predicts") {
  const Scratch data;
  const Arguments home = {"XDG_DATA_HOME=" + data.path()};
  const Arguments run = {"64", "64", "64", "--kernel", "fast", "--time", "0.05"};
  CHECK(document_of(run, home)["results"][0]["share_of_limit"].is_null());
  const nlohmann::json profile = document_of({"probe"}, home);
  for (const char* name : {"global_bandwidth", "local_bandwidth", "launch_latency"})
    CHECK(entry_named(profile["probes"], name)["value"] > 0);
  const double fma = entry_named(profile["probes"], "fma")["value"];
  const nlohmann::json row = document_of(run, home)["results"][0];
  CHECK(row["limit_gflops"] == fma);
  CHECK(row["share_of_limit"].get<double>() == Approx(row["gflops"].get<double>() / fma));

  const nlohmann::json measured =
      document_of({"explain", "64", "64", "64", "--measure", "--time", "0.05"}, home);
  CHECK(measured["strategies"][0]["status"] == "ok");
  CHECK(measured["strategies"][0]["measured_us"] > 0);
  const std::string copy = data.write("copy.json", profile.dump());
  CHECK(document_of({"explain", "64", "64", "64", "--profile", copy},
                    {kWithoutDevices})["strategies"][0]["predicted_us"] ==
        measured["strategies"][0]["predicted_us"]);

  data.write(std::filesystem::directory_iterator(data.path("sgemm/profiles"))->path(), "{");
  const Finished damaged = sgemm_with(run, home);
  CHECK(damaged.code == 0);
  CHECK_THAT(damaged.err, Has("is not used: it is not a profile"));
}

TEST_CASE(
    "transfer times each phase, and neither redoes a finished file nor leaves a partial one") {
  const Scratch folder;
  const std::string out = folder.path("out.json");
  const Arguments small = {"transfer", "--size", "1000004", "--repeat", "2", "--out", out};
  const nlohmann::json first = document_of(small);
  REQUIRE(first["strategies"].size() == 10);
  for (const nlohmann::json& strategy : first["strategies"]) {
    CAPTURE(strategy.dump());
    const bool lacking = strategy["status"] == "unsupported" &&
                         strategy["name"].get<std::string>().starts_with("svm");
    CHECK((strategy["status"] == "ok" || lacking));
    for (const char* phase : {"allocate", "fill", "copy", "kernel", "read", "free"})
      CHECK(strategy["phases_ms"].at(phase).is_null() == lacking);
  }
  CHECK(entry_named(first["strategies"], first["recommended"])["status"] == "ok");
  CHECK(document_of(small) == first);
  CHECK_THAT(sgemm_with(small).out, Has("Recommended: " + first["recommended"].get<std::string>()));

  const std::string finished = slurp(out);
  CHECK_THAT(sgemm_with({"transfer", "--size", "4k", "--out", out}).err,
             Has("holds 2 runs") && Has("--force"));
  const std::string mark = "SGEMM_TEST_MARK=" + folder.path();
  const Command endless(
      {"transfer", "--size", "4k", "--repeat", "100000000", "--out", out, "--force"}, {mark});
  REQUIRE(comes_true([&] { return processes_marked(mark) >= 2; }));
  kill(endless.id(), SIGINT);
  CHECK(endless.wait().code != 0);
  CHECK(slurp(out) == finished);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  CHECK(document_of(
            {"transfer", "--size", "4", "--repeat", "1", "--out", out, "--force"})["bytes"] == 4);
  CHECK(slurp(out) != finished);
  CHECK_THAT(sgemm_with({"transfer", "--out", folder.write("notes", "mine")}).err,
             Has("is not a finished file"));
  CHECK_THAT(sgemm_with({"transfer", "--out",
                         folder.write("old.json", slurp(fixture("formats/transfer-1.json")))})
                 .err,
             Has("holds 2 runs of 4") && Has("pthread-skylake-avx512-AMD EPYC"));
}

TEST_CASE("a kernel is checked and timed end to end in each way that the device has") {
  const nlohmann::json ways =
      document_of({"transfer", "--size", "4k", "--repeat", "1"})["strategies"];
  for (const nlohmann::json& way : ways) {
    if (way["status"] != "ok" || way["name"] == "host") continue;
    const nlohmann::json document =
        document_of({"--end-to-end", way["name"], "64", "64", "64", "--batch", "2", "--kernel",
                     "fast", "--kernel", "naive", "--time", "0.02"});
    CHECK(document["end_to_end"] == way["name"]);
    for (const nlohmann::json& row : document["results"]) CHECK(row["median_ms"] > 0);
  }
  const Finished wrong = sgemm_with({"--end-to-end", "64", "64", "64", "--time", "0.02", "--kernel",
                                     fixture("submissions/needs-zeroed-c.cl")});
  CHECK(wrong.code == 1);
  CHECK_THAT(wrong.out, Has("with pageable transfers") && Has("wrong"));
}
