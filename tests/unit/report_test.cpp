#include "publish/wording.h"
#include "report/csv_report.h"
#include "report/table.h"
#include "report/text_report.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

Outcome timed(const std::string& kernel, double ms) {
  return {.kernel = kernel,
          .shape = {100, 100, 100, 2},
          .timing = Timing{.median_ms = ms, .samples = 1}};
}

Results sample_results() {
  const Outcome failed{
      .kernel = "mine", .shape = {1, 1, 1}, .cause = Cause::wrong_result, .message = "bad\x1b[2J"};
  return {.shapes = {{"one", {timed("mine", 1), timed("clblast", 2)}},
                     {"two", {timed("mine", 4), timed("clblast", 32)}},
                     {"=three", {failed, timed("clblast", 1)}}}};
}

}  // namespace

TEST_CASE("means cover the shapes on which a row was ok, and say how many") {
  const Results results = sample_results();
  const Summary mine = summarise(results).at(0);
  CHECK(mine.shapes == 2);
  CHECK(mine.gflops.value() == Approx(2));
  CHECK(mine.speedups.at(0).value() == Approx(4));
  CHECK_FALSE(results.passed());
  CHECK_THAT(format_bench(results), Has("2 of 3") && Has("mine on =three: wrong: bad\\x1b[2J"));
}

TEST_CASE("CSV keeps users' text as text, and leaves unmeasured figures empty") {
  CHECK(csv_text("=cmd()") == "'=cmd()");
  CHECK(csv_text(" @x") == "' @x");
  CHECK(csv_text("a,\"b\"\nc") == "\"a,\"\"b\"\"\\nc\"");
  CHECK_THAT(results_csv(sample_results()),
             Has("one,2,100,100,100,mine,ok,1,,1,4,2,,,,,,no,no,\n") &&
                 Has("'=three,1,1,1,1,mine,wrong,,,0,,,,bad"));
}

TEST_CASE("the share that split repaired is reported") {
  Results results = sample_results();
  results.shapes[0].outcomes[0].route = {Route::kTensorCores, 0.00025};
  CHECK_THAT(format_run(results, false), Has("0.025% of C was repaired in FP32"));
  CHECK_THAT(results_csv(results), Has(",fp16x3,,,no,no,0.00025\n"));
}

TEST_CASE("a long message is cut between words, if it has any") {
  CHECK(grader::headline("the kernel reads outside A", 20) == "the kernel reads...");
  CHECK(grader::headline("the kernel reads outside A", 24) == "the kernel reads outside...");
  CHECK(grader::headline("in submissions/ann/kernel.cl", 20) == "in submissions/ann/k...");
}

TEST_CASE("columns line up, wide characters too") {
  CHECK(format_table({{"name", "n"}, {"행렬곱", "100"}}, 1) == "name      n\n행렬곱  100\n");
}
