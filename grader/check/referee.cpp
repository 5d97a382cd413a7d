#include "check/referee.h"

#include <random>

#include "base/error.h"
#include "base/format.h"
#include "harness/trial/candidates.h"
#include "harness/trial/limits.h"

namespace sgemm::grader {
namespace {

uint64_t secret_seed() {
  std::random_device source;
  return uint64_t{source()} << 32 | source();
}

}  // namespace

Paper::Paper(const Shape& shape, DataKind data, GuardedEnd guarded_end)
    : operands({shape, data, secret_seed()}, guarded_end) {}

Referee::Referee(Settings settings, std::optional<Tolerance> tolerance)
    : settings_(std::move(settings)),
      tolerance_(tolerance),
      baseline_(baseline_candidate()),
      runner_(baseline_, settings_, false) {}

CallTime Referee::solve(Paper& paper, DataKind data) {
  const Operands& operands = paper.operands;
  try {
    const Reply reply = runner_.run(
        operands, {.finite_poison = true, .end_to_end = settings_.end_to_end.has_value()},
        launch_limit_seconds(baseline_, settings_, operands.shape(), {}));
    runner_.unload();
    runner_.pause();
    paper.judge.emplace(operands.inputs(), data,
                        std::vector(operands.c().begin(), operands.c().end()), tolerance_);
    return {median_ms(reply.samples), runner_.run_ms()};
  } catch (const KernelFault& fault) {
    throw MachineError(
        formatted("CLBlast failed on {}: {}", to_string(operands.shape()), fault.what()));
  }
}

std::unique_ptr<Paper> Referee::set(const Shape& shape, DataKind data, GuardedEnd guarded_end) {
  constexpr double kMostFlopsOnHost = 1e9;  // below it, CLBlast takes longer to compile
  auto paper = std::make_unique<Paper>(shape, data, guarded_end);
  if (shape.flops() > kMostFlopsOnHost) {
    solve(*paper, data);
    return paper;
  }
  std::vector<float> expected(shape.elements(kC));
  multiply_on_host(paper->operands.inputs(), expected);
  paper->judge.emplace(paper->operands.inputs(), data, std::move(expected), tolerance_);
  return paper;
}

std::unique_ptr<Paper> Referee::set_timed(const Shape& shape, CallTime& clblast) {
  auto paper = std::make_unique<Paper>(shape, DataKind::uniform, GuardedEnd::start);
  clblast = solve(*paper, DataKind::uniform);
  return paper;
}

}  // namespace sgemm::grader
