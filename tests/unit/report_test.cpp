#include "publish/wording.h"
#include "report/csv_report.h"
#include "report/json_report.h"
#include "report/row_remarks.h"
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

TEST_CASE("two rows are tied when they differ by less than their noise") {
  const auto known_to = [](const std::string& kernel, double ms) {
    Outcome outcome = timed(kernel, ms);
    outcome.timing->uncertainty = 0.02;
    return outcome;
  };
  Results results{.shapes = {{"one",
                              {known_to("p", 100), known_to("q", 102), known_to("r", 104),
                               known_to("clblast", 200)}}}};
  ShapeResults& shape = results.shapes[0];
  CHECK(text_of_each(shape.outcomes, [&](const Outcome& row) { return tie_letters(shape, row); }) ==
        Texts{"a", "a,b", "b", ""});
  CHECK(result_entry(results, shape, shape.outcomes[1])["tied_with"] == Json{"p", "r"});
  CHECK_THAT(format_run(results, false), Has("  tied\n") && Has("  a,b\n"));
  shape.outcomes.erase(shape.outcomes.begin() + 1);
  CHECK_THAT(format_run(results, false), !Has("tied"));
}

TEST_CASE("a row that is only reported fails no run, and may be on some shapes alone") {
  Results results = sample_results();
  results.shapes.pop_back();
  std::vector<Outcome>& rows = results.shapes[1].outcomes;
  rows.insert(rows.begin() + 1, {.kernel = "mine:other", .cause = Cause::wrong_result});
  CHECK_FALSE(results.passed());
  results.only_reported = {"mine:other"};
  CHECK(results.passed());
  const std::vector<Summary> means = summarise(results);
  CHECK(text_of_each(means, &Summary::kernel) == Texts{"mine", "mine:other", "clblast"});
  CHECK(means.at(2).shapes == 2);
  CHECK_THAT(format_bench(results), Has("mine:other on two: wrong"));
}

TEST_CASE("a product of several launches shows each one's share") {
  Results results = sample_results();
  ShapeResults& shape = results.shapes[0];
  CHECK_FALSE(result_entry(results, shape, shape.outcomes[0]).contains("steps"));
  shape.outcomes[0].steps = {{"flip", 0.4}, {"mm", 0.6}};
  CHECK_THAT(format_run(results, false), Has("mine: flip takes 40% of the time, and mm 60%\n"));
  CHECK_THAT(format_bench(results), Has("mine on one: flip takes 40%"));
  CHECK(result_entry(results, shape, shape.outcomes[0])["steps"][1] ==
        Json{{"entry", "mm"}, {"share", 0.6}});
}

TEST_CASE("a long message is cut between words, if it has any") {
  CHECK(grader::headline("the kernel reads outside A", 20) == "the kernel reads...");
  CHECK(grader::headline("the kernel reads outside A", 24) == "the kernel reads outside...");
  CHECK(grader::headline("in submissions/ann/kernel.cl", 20) == "in submissions/ann/k...");
}

TEST_CASE("columns line up, wide characters too") {
  CHECK(format_table({{"name", "n"}, {"행렬곱", "100"}}, 1) == "name      n\n행렬곱  100\n");
}
