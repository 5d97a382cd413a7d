#include "check/diagnosis.h"
#include "check/speed/submission_timer.h"
#include "intake/rubric/rubric_file.h"
#include "score/mark.h"
#include "support/h100.h"
#include "support/testing.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const Rubric kTwoShapes = parse_rubric(
    "[correctness]\nshapes = ['8x8x8', '9x9x9']\n[speed]\nshape = '1000x1000x500'\nsteps = [[50, "
    "0.25], [200, 1]]",
    "");

// It does 100 GFLOP/s.
grader::Record flawless() {
  grader::Record record{.candidates = {{}}, .speed = {{9, 10, 30}, {4.5, 5, 15}}};
  for (const Shape& shape : kTwoShapes.all_shapes())
    record.shapes.push_back({.shape = shape, .values_right = true});
  return record;
}

}  // namespace

TEST_CASE("a record's status and score follow the rubric") {
  grader::Record record = flawless();
  const auto outcome = [&] {
    return std::pair(mark(record, kTwoShapes).status, mark(record, kTwoShapes).score.value_or(-1));
  };
  CHECK(outcome() == std::pair(Status::ok, 70.0));
  CHECK(mark(record, kTwoShapes).figures->vs_clblast == 0.5);
  record.shapes[1].cause = Cause::overrun;
  record.shapes[1].hazards.overrun = true;
  CHECK(outcome() == std::pair(Status::partial, 55.0));
  record.hazards.race = true;
  CHECK(outcome() == std::pair(Status::unsafe, 27.5));

  record = {.shapes = {{.cause = Cause::crash},
                       {.cause = Cause::wrong_result},
                       {.cause = Cause::wrong_result}}};
  CHECK(outcome() == std::pair(Status::wrong, 0.0));
  record.multiple = 32;
  CHECK(outcome() == std::pair(Status::partial, 0.0));
  record = {Status::no_launch, "look"};
  CHECK(outcome() == std::pair(Status::no_launch, -1.0));
}

TEST_CASE("a time near a threshold is taken again, and a doubtful one goes to a person") {
  grader::Record record = flawless();
  record.speed.times_ms = {10, 10, 10};
  CHECK(!awaits_timing(record, kTwoShapes));
  record.speed.times_ms = {5.1, 5.1, 5.1};
  CHECK(awaits_timing(record, kTwoShapes));
  record.speed.measured_again = true;
  CHECK(!awaits_timing(record, kTwoShapes));

  record.speed.drift = 0.3;
  CHECK_THAT(mark(record, kTwoShapes).review.at(0), Has("+30%"));
  CHECK(mark(record, kTwoShapes).score);
  record.speed.flags = {"forged"};
  CHECK(!mark(record, kTwoShapes).score);

  const auto doubts = [](double ms, double parent_ms) {
    return suspicions({{ms, ms, parent_ms}}, {{4.2, 4.2, 12}}, {4096, 4096, 4096},
                      described_h100());
  };
  CHECK(doubts(2.6, 11).empty());
  CHECK_THAT(doubts(1, 9).at(0), Has("the device could reach"));
  CHECK_THAT(doubts(5, 400).at(0), Has("own clock"));
  CHECK_THAT(doubts(50, 11).at(0), Has("own clock"));
}

TEST_CASE("a race that tile multiples do not show is put down to the edges") {
  grader::Record record;
  CHECK_THAT(cause_of_race(record), Has("A missing barrier"));
  record.multiple = 32;
  CHECK_THAT(cause_of_race(record), Has("only at the edges"));
  record.hazards.race = true;
  CHECK_THAT(cause_of_race(record), Has("A missing barrier"));
}

TEST_CASE("Oclgrind's own failures and harmless reports are no findings") {
  const Source source = Source::of("k.cl", "a;\nb;");
  const std::string stray =
      "\nInvalid write of size 4 at local memory address 0x1\n\tKernel: f\n\t\n\tAt line 2 (column "
      "1) of input.cl:\n\t  b;\n";
  CHECK(parse_oclgrind_log(stray + stray, source).findings.at(0).text ==
        "k.cl:2: a write outside a __local array\n  2: b;");
  CHECK(parse_oclgrind_log("\nIndex (16) exceeds static array size (16)\n\tKernel: f\n", source)
            .findings.empty());
  const OclgrindLog failed =
      parse_oclgrind_log("\nOCLGRIND FATAL ERROR (x.cpp:1)\nUnsupported\n" + stray, source);
  CHECK((failed.gave_up && failed.findings.empty()));
}
