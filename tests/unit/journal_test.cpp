
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/strings.h"
#include "study/study.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

Json numbered(int64_t number) { return {{"number", number}}; }

std::vector<int64_t> numbers_in(const std::string& path) {
  std::vector<int64_t> numbers;
  Journal(path).read_new([&](const Json& record) { numbers.push_back(record.at("number")); });
  return numbers;
}

StudyRecords study_in(const std::string& path, const std::string& key,
                      std::optional<double> timeout = {}) {
  StudyRecords records(Journal(path), {}, key, timeout);
  records.catch_up();
  return records;
}

// What the sample journal was made from.
std::string sample_key(
    const std::function<void(TuningTarget&, DeviceInfo&, StudyOptions&)>& change) {
  TuningTarget target{.code_identity = "#define T 16\n"};
  DeviceInfo device{.name = "Example GPU", .platform = "Example", .driver = "1.0"};
  StudyOptions options{.shape = {64, 64, 64}};
  change(target, device, options);
  return study_key(target, device, options);
}

const auto kAsItWas = [](TuningTarget&, DeviceInfo&, StudyOptions&) {};

}  // namespace

TEST_CASE(
    "a tuning's journal of either format is read whole, under the key that it was written with") {
  const Scratch scratch;
  const std::string sample = GENERATE("formats/journal-1.jsonl", "formats/journal-2.jsonl");
  const StudyRecords records =
      study_in(scratch.write("j", slurp(fixture(sample))), sample_key(kAsItWas));
  const Original& original = records.original().value();
  CHECK(original.evaluation.median_ms() == 2.1);
  CHECK(original.evaluation.outcome.samples.size() == 3);
  CHECK(original.evaluation.seconds == 2.5);
  CHECK(original.evaluation.launch().global.at(1) == "ceil_div(M, 16) * 16");
  CHECK(original.coverage.wrong == std::vector<Shape>{{7, 5, 3}});
  const Evaluation& evaluation = records.evaluations().at(0);
  CHECK(evaluation.outcome.cause == Cause::wrong_result);
  CHECK(evaluation.outcome.message == "C[0][0] is wrong");
  CHECK((evaluation.failed_at_edges && evaluation.resumed && evaluation.parameters.at("T") == 32));
  const Final& final = records.finals().at(0);
  CHECK((final.winner()->median_ms() == 2.05 && final.winner()->uncertainty() == 0.01));
  CHECK((final.clblast_ms == 1.5 && final.winners_coverage.right == original.coverage.right));
  CHECK(records.damaged_lines() == 0);
  CHECK(slurp(scratch.path("j")) == slurp(fixture(sample)));
  CHECK_FALSE(study_in(scratch.path("j"), "another study").original());
}

TEST_CASE("the key changes with the source, launch, device, driver and shape, and not the search") {
  using S = TuningTarget&;
  using D = DeviceInfo&;
  using O = StudyOptions&;
  CHECK(std::set{sample_key(kAsItWas), sample_key([](S s, D, O) { s.code_identity += " "; }),
                 sample_key([](S s, D, O) { s.original.manifest.local = {"8"}; }),
                 sample_key([](S, D d, O) { d.name = "Another"; }),
                 sample_key([](S, D d, O) { d.driver = "1.1"; }),
                 sample_key([](S, D, O o) { o.shape.k++; }),
                 sample_key([](S, D, O o) { o.shape.batch++; })}
            .size() == 7);
  CHECK(sample_key([](S, D, O o) {
          o = {o.shape, Strategy::random, {5}, 9};
        }) == sample_key(kAsItWas));
}

TEST_CASE("gathering adds each whole line once, with no empty one, also after a torn line") {
  const Scratch scratch;
  const std::vector<std::filesystem::path> shards = {
      scratch.write("a", "1\n2\n"), scratch.write("b", "2\n3\ntorn"), scratch.path("absent")};
  for (int round = 0; round < 2; round++) Journal(scratch.path("new")).gather(shards);
  CHECK(slurp(scratch.path("new")) == "1\n2\n3\n");
  Journal(scratch.write("cut", "1\ncut")).gather(shards);
  CHECK(slurp(scratch.path("cut")) == "1\ncut\n2\n3\n");
}

TEST_CASE("what a run's own tasks have journalled is not resumed, the original included") {
  const Scratch scratch;
  const std::string path = scratch.write("j", slurp(fixture("formats/journal-1.jsonl")));
  for (const bool is_earlier : {false, true}) {
    StudyRecords records(Journal(path), {}, sample_key(kAsItWas));
    records.catch_up(is_earlier);
    CHECK(records.original().value().evaluation.resumed == is_earlier);
    CHECK(records.evaluations().at(0).resumed == is_earlier);
  }
}

TEST_CASE("a journal cut at any byte loses its torn line alone, and takes more") {
  const Scratch scratch;
  Journal whole(scratch.path("whole"));
  whole.append("number", "s", numbered(1));
  const size_t first = slurp(scratch.path("whole")).size();
  whole.append("number", "s", numbered(2));
  const std::string bytes = slurp(scratch.path("whole"));
  for (size_t cut = first; cut < bytes.size() - 1; cut += 13) {
    const std::string path = scratch.write("torn", bytes.substr(0, cut));
    Journal(path).append("number", "s", numbered(3));
    REQUIRE(numbers_in(path) == std::vector<int64_t>{1, 3});
  }
  CHECK(numbers_in(scratch.write("zeros", std::string(9, '\0') + "\n[]\n{}\n" + bytes)).size() ==
        2);
  CHECK_THROWS_WITH(numbers_in(scratch.write("later", "{\"format\":3}\n")),
                    Has("use a newer sgemm"));
}

TEST_CASE("a record that finds no room leaves the journal as it was") {
  const Scratch scratch;
  Journal journal(scratch.path("j"));
  journal.append("number", "s", numbered(1));
  const std::string before = slurp(scratch.path("j"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{before.size() + 20, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    journal.append("number", "s", numbered(2));
  } catch (const MachineError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_THAT(message, Has("the same command goes on"));
  CHECK(slurp(scratch.path("j")) == before);
}

TEST_CASE("writers at once lose no record") {
  const Scratch scratch;
  const auto write = [&](int64_t first) {
    Journal journal(scratch.path("j"));
    for (int64_t i = 0; i < 20; i++) journal.append("number", "s", numbered(first + i));
  };
  {
    const std::jthread one(write, 0);
    const std::jthread other(write, 20);
  }
  const std::vector<int64_t> numbers = numbers_in(scratch.path("j"));
  CHECK(std::set(numbers.begin(), numbers.end()).size() == 40);
}

TEST_CASE("a timeout under another limit, and a worker killed from outside, are tried again") {
  const Scratch scratch;
  StudyRecords records = study_in(scratch.path("j"), "s", 2.0);
  // The words of a message decide nothing.
  records.add(Evaluation{{{"T", 1}}, failed({}, Cause::timeout, "")});
  records.add(Evaluation{{{"T", 2}}, failed({}, Cause::crash, "was killed by SIGKILL")});
  records.add(Evaluation{{{"T", 3}}, failed({}, Cause::outside_kill, "other words")});
  CHECK(study_in(scratch.path("j"), "s", 2.0).evaluations().size() == 2);
  const StudyRecords later = study_in(scratch.path("j"), "s", 60.0);
  REQUIRE(later.evaluations().size() == 1);
  CHECK(later.evaluations()[0].parameters.at("T") == 2);
}

TEST_CASE("format 1 told of a kill from outside by its message") {
  const Scratch scratch;
  const std::string killed =
      replaced(replaced(slurp(fixture("formats/journal-1.jsonl")), "C[0][0] is wrong",
                        "the launch was killed by SIGKILL"),
               R"("status":"wrong")", R"("status":"crash")");
  const StudyRecords records = study_in(scratch.write("j", killed), sample_key(kAsItWas));
  CHECK((records.original() && records.evaluations().empty()));
}

TEST_CASE("a budget is a count or a time") {
  CHECK(parse_budget("1").count == 1);
  CHECK(parse_budget("90s").seconds == 90);
  CHECK(parse_budget("1H 30 min").seconds == 5400);
  CHECK(parse_budget("0.5m").seconds == 30);
  for (const char* bad : {"0", "-3", "1.5", "", "s", "0s", "-1s", "5x", "1h30", "nans", "infs"})
    CHECK_THROWS_WITH(parse_budget(bad), Has("--budget must be"));
}
