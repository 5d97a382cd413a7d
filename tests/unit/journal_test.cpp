#include "study/journal.h"

#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "base/error.h"
#include "study/study.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

Evaluation numbered(int64_t number) { return {.parameters = {{"T", number}}, .times_ms = {1.5}}; }

std::vector<int64_t> numbers_in(const std::string& path, const std::string& study = "s",
                                std::optional<double> timeout = {}) {
  std::vector<int64_t> numbers;
  for (const Record& record : Journal(path, study, timeout).read_new())
    numbers.push_back(std::get<Evaluation>(record).parameters.at("T"));
  return numbers;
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

TEST_CASE("a journal of format 1 is read whole, under the key that it was written with") {
  const Scratch scratch;
  Journal journal(scratch.write("j", slurp(fixture("formats/journal-1.jsonl"))),
                  sample_key(kAsItWas), {});
  const std::vector<Record> records = journal.read_new();
  REQUIRE(records.size() == 3);
  const auto& original = std::get<Original>(records[0]);
  CHECK(original.evaluation.median_ms() == 2.1);
  CHECK(original.evaluation.launch.global.at(1) == "ceil_div(M, 16) * 16");
  CHECK(original.coverage.wrong == std::vector<Shape>{{7, 5, 3}});
  const auto& evaluation = std::get<Evaluation>(records[1]);
  CHECK((evaluation.status == Status::wrong && evaluation.failed_at_edges && evaluation.resumed));
  CHECK(std::get<Final>(records[2]).winner()->median_ms == 2.05);

  Journal copy(scratch.path("copy"), sample_key(kAsItWas), {});
  for (const Record& record : records) copy.append(record);
  CHECK(slurp(scratch.path("copy")) == slurp(scratch.path("j")));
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
  for (int round = 0; round < 2; round++) gather_into_journal(scratch.path("new"), shards);
  CHECK(slurp(scratch.path("new")) == "1\n2\n3\n");
  gather_into_journal(scratch.write("cut", "1\ncut"), shards);
  CHECK(slurp(scratch.path("cut")) == "1\ncut\n2\n3\n");
}

TEST_CASE("what a run's own tasks have journalled is not resumed, the original included") {
  const Scratch scratch;
  const std::string path = scratch.write("j", slurp(fixture("formats/journal-1.jsonl")));
  for (const bool is_earlier : {false, true}) {
    StudyRecords ledger(Journal(path, sample_key(kAsItWas), {}), {}, {});
    ledger.catch_up(is_earlier);
    CHECK(ledger.original().value().evaluation.resumed == is_earlier);
    CHECK(ledger.evaluations().at(0).resumed == is_earlier);
  }
}

TEST_CASE("a journal cut at any byte loses its torn line alone, and takes more") {
  const Scratch scratch;
  Journal whole(scratch.path("whole"), "s", {});
  whole.append(numbered(1));
  const size_t first = slurp(scratch.path("whole")).size();
  whole.append(numbered(2));
  const std::string bytes = slurp(scratch.path("whole"));
  for (size_t cut = first; cut < bytes.size() - 1; cut += 13) {
    const std::string path = scratch.write("torn", bytes.substr(0, cut));
    Journal(path, "s", {}).append(numbered(3));
    REQUIRE(numbers_in(path) == std::vector<int64_t>{1, 3});
  }
  CHECK(numbers_in(scratch.write("zeros", std::string(9, '\0') + "\n[]\n{}\n" + bytes)).size() ==
        2);
  CHECK(numbers_in(scratch.path("whole"), "another study").empty());
  CHECK_THROWS_WITH(numbers_in(scratch.write("later", "{\"format\":2}\n")),
                    Has("use a newer sgemm"));
}

TEST_CASE("a record that finds no room leaves the journal as it was") {
  const Scratch scratch;
  Journal journal(scratch.path("j"), "s", {});
  journal.append(numbered(1));
  const std::string before = slurp(scratch.path("j"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{before.size() + 20, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    journal.append(numbered(2));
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
    Journal journal(scratch.path("j"), "s", {});
    for (int64_t i = 0; i < 20; i++) journal.append(numbered(first + i));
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
  Journal journal(scratch.path("j"), "s", 2.0);
  journal.append(Evaluation{{{"T", 1}}, Status::timeout});
  journal.append(Evaluation{{{"T", 2}}, Status::crash, "the launch was killed by SIGSEGV"});
  journal.append(Evaluation{{{"T", 3}}, Status::crash, "the launch was killed by SIGKILL"});
  CHECK(numbers_in(scratch.path("j"), "s", 2.0) == std::vector<int64_t>{1, 2});
  CHECK(numbers_in(scratch.path("j"), "s", 60.0) == std::vector<int64_t>{2});
}

TEST_CASE("a budget is a count or a time") {
  CHECK(parse_budget("1").count == 1);
  CHECK(parse_budget("90s").seconds == 90);
  CHECK(parse_budget("1H 30 min").seconds == 5400);
  CHECK(parse_budget("0.5m").seconds == 30);
  for (const char* bad : {"0", "-3", "1.5", "", "s", "0s", "-1s", "5x", "1h30", "nans", "infs"})
    CHECK_THROWS_WITH(parse_budget(bad), Has("--budget must be"));
}
