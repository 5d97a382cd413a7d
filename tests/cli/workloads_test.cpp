// Transposes, kinds of data, and the row `auto`, in `run` and `bench`.

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "harness/input/npy.h"
#include "support/command.h"
#include "support/testing.h"

namespace {

nlohmann::json results_in(const Finished& finished) {
  return nlohmann::json::parse(finished.out)["results"];
}

Finished run_line(const std::string& line) {
  return sgemm_with(sgemm::split(line + " --time 0.01", ' '));
}

}  // namespace

TEST_CASE("a shapes file's transposes reach every library, and the reports") {
  const Scratch scratch;
  const std::string shapes = scratch.write(
      "s.csv",
      "name,batch,m,n,k,transpose_a,transpose_b\ntn,1,21,30,43,yes,no\nnt,3,21,30,43,,yes\n");
  const Finished bench = run_line("bench --shapes " + shapes + " --kernel auto --peer openblas " +
                                  "--data softmax --json --csv " + scratch.path("out.csv"));
  CHECK(bench.code == 0);
  const nlohmann::json rows = results_in(bench);
  REQUIRE(rows.size() == 6);
  for (const nlohmann::json& row : rows) {
    CHECK(row["status"] == "ok");
    CHECK(row["transpose_a"] == (row["name"] == "tn"));
    CHECK(row["transpose_b"] == (row["name"] == "nt"));
  }
  CHECK_THAT(rows[0]["settings"], Has("takes fast: "));
  CHECK_THAT(slurp(scratch.path("out.csv")), Has(",yes,no,\n") && Has(",no,yes,\n"));

  const Finished both = run_line("bench --shapes " + shapes + " --transpose-b");
  CHECK(both.code == 2);
  CHECK_THAT(both.err, Has("the shape 'tn' has 'no' in the column transpose_b"));
}

TEST_CASE("a file holds its matrix as it is stored") {
  const Scratch scratch;
  sgemm::write_npy(scratch.path("a.npy"), {3, 2, 1}, std::vector<float>{1, 4, 2, 5, 3, 6});
  sgemm::write_npy(scratch.path("b.npy"), {1, 3, 1}, std::vector<float>{1, 10, 100});
  const std::string files = "--load-a " + scratch.path("a.npy") + " --load-b " +
                            scratch.path("b.npy") + " --save-c " + scratch.path("c.npy");
  const Finished run = run_line(files + " --kernel fast --transpose-a --transpose-b");
  CHECK_THAT(run.out, Has("2x1x3, A and B transposed on "));
  std::vector<float> c(2);
  sgemm::NpyFile(scratch.path("c.npy")).read(c);
  CHECK(c == std::vector<float>{321, 654});
  CHECK_THAT(run_line(files + " --transpose-a").err, Has("after the transposes"));
}

TEST_CASE("a kernel file runs with the transposes that it takes, and with no others") {
  const Scratch scratch;
  const std::string kernel = scratch.write("nt.cl", R"(
    __kernel void sgemm(__global float* A, __global float* B, __global float* C, int M, int N, int K) {
      const int j = get_global_id(0), i = get_global_id(1);
      if (i >= M || j >= N) return;
      float sum = 0;
      for (int k = 0; k < K; k++) sum += A[i * K + k] * B[j * K + k];
      C[i * N + j] = sum;
    })");
  const std::string line = "21 30 43 --json --kernel " + kernel +
                           " --kernel naive --transposed B --local 8,8 --global N,M --transpose-";
  const Finished own = run_line(line + "b");
  CHECK(own.code == 0);
  CHECK((results_in(own)[0]["status"] == "ok" && results_in(own)[1]["status"] == "unsupported"));
  const Finished other = run_line(line + "a");
  CHECK(other.code == 1);
  CHECK(results_in(other)[0]["status"] == "refused");
  CHECK_THAT(results_in(other)[0]["message"], Has("it takes A untransposed"));
}

TEST_CASE("what cannot be done with transposes or with auto is refused at once") {
  const Finished panels = run_line("64 64 64 --transpose-a --memory 1MiB");
  CHECK(panels.code == 2);
  CHECK_THAT(panels.err, Has("transposes do not go with"));
  const Finished tune = sgemm_with({"tune", "auto", "--size", "64,64,64"});
  CHECK(tune.code == 2);
  CHECK_THAT(tune.err, Has("tune fast and split"));
}
