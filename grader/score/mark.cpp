#include "score/mark.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "check/speed/submission_timer.h"

namespace sgemm::grader {
namespace {

void give_verdict(const Record& record, Mark& mark) {
  const auto count = [&](Status status) {
    return std::ranges::count(record.shapes, status, &Outcome::status);
  };
  const Outcome* commonest = nullptr;
  for (const Outcome& shape : record.shapes) {
    if (shape.status() != Status::ok &&
        (commonest == nullptr || count(shape.status()) > count(commonest->status())))
      commonest = &shape;
  }
  if (record.stopped != Status::ok || record.hazards.any()) {
    mark.status = record.stopped != Status::ok ? record.stopped : Status::unsafe;
    mark.message = record.message;
  } else if (commonest != nullptr) {
    const std::string example =
        formatted("on {}: {}", to_string(commonest->shape), commonest->message);
    const std::string tally = formatted("{} of {} shapes", count(Status::ok), record.shapes.size());
    mark.status =
        count(Status::ok) > 0 || record.multiple > 1 ? Status::partial : commonest->status();
    mark.message = record.multiple > 1 ? formatted(
                                             "right only on tile multiples (M, N and K multiples "
                                             "of {}): the kernel passes {}; {}",
                                             record.multiple, tally, example)
                   : mark.status == Status::partial
                       ? formatted("the kernel passes {}; {}", tally, example)
                       : example;
  }
}

double share_earned(const Outcome& shape, const Record& record, const Rubric& rubric) {
  return shape.values_right ? share_kept(record.hazards | shape.hazards, rubric) : 0;
}

}  // namespace

double to_hundredths(double points) { return std::round(100 * points) / 100; }

double share_kept(const Hazards& hazards, const Rubric& rubric) {
  return (hazards.race ? 1 - rubric.race_cost : 1) *
         (hazards.overrun ? 1 - rubric.overrun_cost : 1);
}

Mark mark(const Record& record, const Rubric& rubric) {
  Mark mark{.review = record.review};
  give_verdict(record, mark);
  for (size_t i = 0; i < record.shapes.size(); i++) {
    const bool counts = rubric.correctness && i < rubric.correctness->shapes.size();
    const double points =
        counts ? rubric.correctness->points_of(i) * share_earned(record.shapes[i], record, rubric)
               : 0;
    mark.shape_points.push_back(points);
    mark.correctness += points;
  }
  if (record.timed()) {
    const SpeedScale& scale = *rubric.speed;
    mark.figures = speed_figures(record.speed, scale);
    mark.speed = scale.points * scale.share_at(mark.figures->on_scale()) *
                 share_earned(record.on(scale.shape), record, rubric);
    // A ratio's two times drift together.
    if (!scale.reference && std::abs(record.speed.drift) > kMostDrift) {
      mark.review.push_back(formatted(
          "while this submission was timed, CLBlast's time differed from its usual time by "
          "{:+.0f}%, so the device's speed was not steady; grade the submission again with --again",
          100 * record.speed.drift));
    }
  }
  mark.correctness = to_hundredths(mark.correctness);
  mark.speed = to_hundredths(mark.speed);
  mark.review.insert(mark.review.end(), record.speed.flags.begin(), record.speed.flags.end());
  if (mark.status == Status::no_launch) mark.review.push_back(mark.message);
  if (mark.status != Status::no_launch && record.speed.flags.empty())
    mark.score = to_hundredths(mark.correctness + mark.speed);
  return mark;
}

Mark withhold(const std::string& fault) {
  const std::string message =
      "the submission was not graded, because of a fault of the machine and not of the code";
  return {.status = Status::crash,
          .message = message,
          .review = {formatted("{}: {}; run the same command to try again", message, fault)}};
}

}  // namespace sgemm::grader
