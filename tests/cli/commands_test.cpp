#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "harness/input/npy.h"
#include "support/command.h"
#include "support/testing.h"

using nlohmann::json;

TEST_CASE("three sizes give the table") {
  const Finished run = sgemm_with({"40", "50", "60", "--time", "0.01", "--print"});
  CHECK(run.code == 0);
  for (const char* text :
       {"\nnaive ", "\ntiled32 ", "\nreg64x32 ", "\nfast ", "\nsplit ", "\nauto ", "\nclblast ",
        "median ms", "spread", "GFLOP/s", "vs clblast", "caches warm", "Transfers", "C[0][9]"}) {
    CHECK_THAT(run.out, Has(text));
  }
}

TEST_CASE("the JSON's figures agree with each other") {
  const Finished run =
      sgemm_with({"run", "40", "50", "60", "--batch", "2", "--kernel", "fast", "--peer", "openblas",
                  "--peer", "cublas", "--time", "0.01", "--json"});
  CHECK(run.code == 0);
  const json document = json::parse(run.out);
  CHECK(document["format"] == 1);
  CHECK(document["device"]["name"].is_string());
  const json& rows = document["results"];
  REQUIRE(rows.size() == 4);
  const json& fast = rows[0];
  CHECK(std::vector<json>{fast["kernel"], fast["m"], fast["n"], fast["k"], fast["batch"],
                          fast["status"],
                          fast["message"]} == std::vector<json>{"fast", 40, 50, 60, 2, "ok", ""});
  const double ms = fast["median_ms"];
  CHECK(fast["gflops"].get<double>() == Approx(2.0 * 2 * 40 * 50 * 60 / ms / 1e6));
  CHECK(fast["vs_clblast"].get<double>() == Approx(rows[1]["median_ms"].get<double>() / ms));
  CHECK(fast["vs_openblas"].get<double>() == Approx(rows[2]["median_ms"].get<double>() / ms));
  CHECK(fast["error"].get<double>() == Approx(2e-7).margin(1.5e-7));
  const bool nvidia = sgemm::contains(document["device"]["platform"].get<std::string>(), "NVIDIA");
  if (!nvidia) CHECK(rows[3]["status"] == "unsupported");
  CHECK(rows[3]["median_ms"].is_null() == (rows[3]["status"] != "ok"));
}

TEST_CASE("each kernel of a file has a row, and the chosen one alone decides the exit code") {
  // A fixed work-group spares the search for a launch of the broken kernel.
  const Scratch scratch;
  const std::string file = scratch.write(
      "two.cl", sgemm::replaced(slurp(fixture("graded/broken-second-kernel.cl")), "__kernel",
                                "__kernel __attribute__((reqd_work_group_size(8, 8, 1)))"));
  const auto run_with = [&](const std::string& options) {
    return sgemm_with(sgemm::split("16 24 32 --time 0.01 --json --kernel " + options, ' '));
  };
  const Finished both = run_with(file);
  CHECK(both.code == 0);
  const json rows = json::parse(both.out)["results"];
  REQUIRE(rows.size() == 3);
  CHECK(json{rows[0]["kernel"], rows[0]["entry"], rows[0]["status"]} == json{file, "plain", "ok"});
  CHECK(json{rows[1]["kernel"], rows[1]["entry"], rows[1]["status"]} ==
        json{file + ":staged", "staged", "unsafe"});
  CHECK_THAT(rows[1]["message"].get<std::string>(), Has("race"));

  const Finished named = run_with(file + " --entry staged --global N,M");
  CHECK(named.code == 1);
  CHECK(json::parse(named.out)["results"].size() == 2);
}

TEST_CASE("split is a row of its own, with its route or the reason that it cannot run") {
  const Scratch scratch;
  const Finished bench = sgemm_with({"bench", "--shapes", scratch.write("s.csv", "m,n,k\n9,8,70\n"),
                                     "--data", "wide", "--time", "0.01", "--json"});
  CHECK(bench.code == 0);
  const json rows = json::parse(bench.out)["results"];
  CHECK(
      (rows[0]["kernel"] == "fast" && rows[0]["route"].is_null() && rows[1]["kernel"] == "split"));
  if (rows[1]["status"] == "ok") {
    CHECK((rows[1]["route"] == "fp16x3" && rows[1]["route_reason"].is_null()));
    CHECK(rows[1]["repaired"] < 0.1);
    return;
  }
  CHECK((rows[1]["status"] == "unsupported" && rows[1]["route"].is_null()));
  CHECK_THAT(rows[1]["message"], Has("tensor cores"));
  const Finished tune = sgemm_with({"tune", "split", "--size", "64,64,64"});
  CHECK(tune.code == 2);
  CHECK_THAT(tune.err, Has("tensor cores"));
}

TEST_CASE("a failed kernel gives exit code 1 and no figures") {
  const Finished run = sgemm_with({"9", "9", "9", "--kernel", fixture("faults/stray.cl"),
                                   "-DSTRAY=C[M * N - 1] = max(0, 1000)", "--time=0.01", "--json"});
  CHECK(run.code == 1);
  const json row = json::parse(run.out)["results"][0];
  CHECK(row["status"] == "wrong");
  CHECK((row["median_ms"].is_null() && row["gflops"].is_null() && row["vs_clblast"].is_null()));
}

TEST_CASE("a launch can be given on the command line") {
  const Finished run =
      sgemm_with({"30", "20", "10", "--kernel", fixture("styles/column-major.cl"), "-D", "SIDE=8",
                  "-D", "SIDES=1", "--layout", "column-major", "--local", "SIDE,SIDE", "--global",
                  "max(M, 1),N", "--time", "0.01", "--json"});
  CHECK(run.code == 0);
  CHECK(json::parse(run.out)["results"][0]["launch"]["global"] == json{32, 24});
  CHECK_THAT(run.err, Has("-D SIDES has no effect"));
}

TEST_CASE("bad input gives exit code 2 and one line, without a device") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"0 1 1", "M must be"},
      {"-5 1 1", "not '-5'"},
      {"1 -5 1", "N must be"},
      {"x 1 1", "M must be"},
      {"1 1 1.5", "K must be"},
      {"1 1 99999999999999999999", "K must be"},
      {"100000 100000 100000", "too large"},
      {"1 1", "three sizes"},
      {"1 1 1 my.cl", "put --kernel before"},
      {"benhc", "neither a size nor a command"},
      {"1 1 1 --kernl x", "kernl"},
      {"1 1 1 --kernel", "missing an argument"},
      {"1 1 1 --kernel nope", "neither a file nor a built-in"},
      {"1 1 1 --kernel tests", "Is a directory"},
      {"1 1 1 --peer atlas", "openblas, mkl, blis or cublas"},
      {"1 1 1 --batch 0", "--batch must be"},
      {"1 1 1 --timeout -1", "--timeout must be"},
      {"1 1 1 --time nan", "--time must be"},
      {"1 1 1 --data x", "--data must be"},
      {"1 1 1 --cache cold", "warm or flushed"},
      {"1 1 1 -D 3=4", "NAME=VALUE"},
      {"1 1 1 --local 8,8", "name it with --kernel"},
      {"1 1 1 --csv none/a.csv", "cannot write"},
      {"--load-a a.npy", "give both"},
      {"bench --shapes none.csv", "cannot read"}};
  for (const auto& [line, cause] : mistakes) {
    INFO(line);
    const Finished run = sgemm_with(sgemm::split(line, ' '),
                                    {"OCL_ICD_VENDORS=" + scratch.path(), "OCL_ICD_FILENAMES="});
    CHECK(run.code == 2);
    CHECK(run.out.empty());
    CHECK_THAT(run.err, Has(cause));
    CHECK(std::count(run.err.begin(), run.err.end(), '\n') == 1);
  }
  CHECK_THAT(sgemm_with({"1", "1", "1", "--kernel", "naive", "--local", "GRUOP,1"}).err,
             Has("unknown name 'GRUOP'"));
  CHECK(json::parse(sgemm_with({"0", "1", "1", "--json"}).out)["exit_code"] == 2);
}

TEST_CASE("devices are listed, and with none the exit code is 3 and the fix is named") {
  CHECK(json::parse(sgemm_with({"devices", "--json"}).out)["devices"][0]["index"] == 0);
  const Scratch scratch;
  for (const char* line : {"devices", "8 8 8"}) {
    const Finished run = sgemm_with(sgemm::split(line, ' '),
                                    {"OCL_ICD_VENDORS=" + scratch.path(), "OCL_ICD_FILENAMES="});
    CHECK(run.code == 3);
    CHECK_THAT(run.err, Has("apt install pocl-opencl-icd"));
  }
}

TEST_CASE("A and B come from files, and C goes to one") {
  const Scratch scratch;
  sgemm::write_npy(scratch.path("b.npy"), {3, 1, 1}, std::vector<float>{1, 10, 100});
  std::vector<std::string> words = {"--load-a", fixture("npy/fortran.npy"),
                                    "--load-b", scratch.path("b.npy"),
                                    "--save-c", scratch.path("c.npy"),
                                    "--kernel", "fast",
                                    "--time",   "0.01"};
  REQUIRE(sgemm_with(words).code == 0);
  std::vector<float> c(2);
  sgemm::NpyFile(scratch.path("c.npy")).read(c);
  CHECK(c == std::vector<float>{321, 654});
  words.insert(words.begin(), {"2", "2", "3"});
  CHECK_THAT(sgemm_with(words).err, Has("files have the shape 2x1x3"));
}

TEST_CASE("bench runs a file of shapes, with geometric means, to JSON and CSV") {
  const Scratch scratch;
  const std::string shapes = scratch.write(
      "s.csv", "\xEF\xBB\xBFName;Batch;M;N;K\r\nsmall;1;8;9;10\r\n=big;3;40;30;20\r\n");
  const Finished run = sgemm_with(
      {"bench", "--shapes", shapes, "--csv", scratch.path("out.csv"), "--time", "0.01", "--json"});
  CHECK(run.code == 0);
  const json document = json::parse(run.out);
  const json& rows = document["results"];
  REQUIRE(rows.size() == 8);
  CHECK(rows[1]["kernel"] == "split");
  CHECK(
      document["geometric_means"][0]["vs_clblast"].get<double>() ==
      Approx(std::sqrt(rows[0]["vs_clblast"].get<double>() * rows[4]["vs_clblast"].get<double>())));
  CHECK_THAT(slurp(scratch.path("out.csv")), Has(",'=big,3,40,30,20,fast,ok,"));
}

TEST_CASE("the course harness's options are taken") {
  const Finished finished =
      sgemm_with({"-pvn", "7", "2", "3", "20", "--kernel", "naive", "--data", "integers"});
  CHECK(finished.code == 0);
  CHECK_THAT(finished.out, Has("\nA, 2x20, top left corner:\n") && Has("\nC of naive, 2x3:\n"));
  const auto timed = nlohmann::json::parse(
      sgemm_with({"run", "-v", "-n23", "8", "8", "8", "--kernel", "naive", "--json"}).out);
  for (const auto& row : timed["results"]) CHECK(row["samples"] == 23);
}

TEST_CASE("a command's help is the same by either way of asking") {
  const Finished asked = sgemm_with({"help", "merge"});
  CHECK(asked.code == 0);
  CHECK_THAT(asked.out, Has("sgemm merge DIR... [options]"));
  CHECK(asked.out == sgemm_with({"merge", "--help"}).out);
}
