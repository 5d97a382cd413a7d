#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/strings.h"
#include "cli/tuning.h"

using nlohmann::json;

namespace {

Tuner::Words six_modes() {
  return {fixture("tuning/modes.cl"), "--param", "MODE=0,1,5..8", "--jobs", "1"};
}

std::vector<std::string> journal_lines(const Tuner& tuner) {
  const std::string path = tuner.path("out/journal.jsonl");
  auto lines = sgemm::split(std::filesystem::exists(path) ? slurp(path) : "", '\n');
  lines.pop_back();
  return lines;
}

}  // namespace

TEST_CASE("after kill -9 and a torn line, the same command repeats nothing") {
  const Tuner tuner;
  const Command killed(tuner.command(six_modes()));
  for (int tick = 0; tick < 30'000 && journal_lines(tuner).size() < 3; tick++)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(killed.id(), SIGKILL);
  REQUIRE(killed.wait().code == 128 + SIGKILL);
  const std::vector<std::string> kept = journal_lines(tuner);
  std::ofstream(tuner.path("out/journal.jsonl"), std::ios::app) << kept.back().substr(0, 40);

  const json resumed = tuner.tune(six_modes());
  CHECK(resumed["evaluated"] == 6);
  CHECK(resumed["resumed"] == kept.size());
  const std::vector<std::string> finished = journal_lines(tuner);
  CHECK(finished.size() == 6 + 1 + 1);  // with the torn line and the final

  const json again = tuner.tune(six_modes());
  CHECK(again["resumed"] == 6);
  CHECK(again["best"] == resumed["best"]);
  CHECK(journal_lines(tuner) == finished);

  CHECK(tuner.tune({fixture("tuning/modes.cl"), "--param", "MODE=0", "--size",
                    "96,64,84"})["resumed"] == 0);
}

TEST_CASE("two tuners at once share the work, and agree") {
  const Tuner tuner;
  const Command one(tuner.command(six_modes()));
  const json other = tuner.tune(six_modes());
  const Finished first = one.wait();
  REQUIRE(first.code == 0);
  CHECK(json::parse(first.out)["best"] == other["best"]);
  CHECK(other["evaluated"] == 6);
  CHECK(journal_lines(tuner).size() == 6 + 1);
}

TEST_CASE("a full disk under the journal is a fault of the machine") {
  const Tuner tuner;
  std::filesystem::create_directories(tuner.path("out"));
  std::filesystem::create_symlink("/dev/full", tuner.path("out/journal.jsonl"));
  CHECK_THAT(tuner.tune(six_modes(), 3)["error"],
             Has("No space left on device; once there is room"));
}
