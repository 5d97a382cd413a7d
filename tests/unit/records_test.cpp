#include "base/strings.h"
#include "check/record_store.h"
#include "harness/journal/outcome_json.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

struct Warnings : Progress {
  void announce(const std::string& news) override { all += news; }
  std::string all;
};

// A folder that has the samples of format 1 under these keys, or the journal of format 2.
void fill_with_samples(const Scratch& folder, int format) {
  if (format == 2) {
    folder.write(kJournalFile, slurp(fixture("formats/records-2.jsonl")));
    return;
  }
  folder.write("graded.json", slurp(fixture("formats/record-1.json")));
  folder.write("ladder.json", slurp(fixture("formats/yardsticks-1.json")));
  folder.write("benched.json", slurp(fixture("formats/outcomes-1.json")));
  folder.write("overrides.json", slurp(fixture("formats/overrides.json")));
}

}  // namespace

TEST_CASE("a class's records of either format are read whole") {
  const Scratch folder;
  fill_with_samples(folder, GENERATE(1, 2));
  Warnings warnings;
  const RecordStore store(folder.path(), warnings);
  const Record record = store.load("graded").value();
  CHECK((record.multiple == 16 && record.launch.local == std::vector<int64_t>{16, 16}));
  const Outcome& tiny = record.on({7, 5, 3});
  CHECK((tiny.status() == Status::unsafe && tiny.hazards.overrun && !tiny.values_right &&
         !tiny.padded_to));
  CHECK_THAT(tiny.message, Has("read out of bounds at B[15]"));
  CHECK_THAT(tiny.launch.manifest, Has("entry = \"sgemm\""));
  CHECK(record.on({256, 256, 256}).values_right);
  CHECK((record.speed.reference_ms.size() == 3 && record.candidates.size() == 1));
  CHECK((record.picture.block == 4 && record.findings.size() == 1));
  CHECK(store.load_baselines("ladder").back().name == "clblast");
  CHECK_FALSE(store.load("absent"));
  CHECK(warnings.all.empty());
}

TEST_CASE("the outcomes of a shard of bench, in either format, are read whole") {
  const Scratch folder;
  fill_with_samples(folder, GENERATE(1, 2));
  const auto outcomes =
      RecordFolder(folder.path(), no_progress()).find<std::vector<Outcome>>("benched").value();
  REQUIRE(outcomes.size() == 2);
  CHECK((outcomes[0].kernel == "naive" && outcomes[0].ok() && outcomes[0].error > 0));
  CHECK((outcomes[0].median_ms() == 0.002634 && outcomes[0].timing->samples == 140));
  CHECK((outcomes[0].launch.entry == "sgemm" &&
         outcomes[0].launch.global == std::vector<int64_t>{16, 16}));
  CHECK(outcomes[1].settings == "as shipped");
}

TEST_CASE("a new record takes the place of an old one, whose file stays as it was") {
  const Scratch folder;
  fill_with_samples(folder, 1);
  RecordStore(folder.path(), no_progress()).save("graded", Record{.multiple = 8});
  CHECK(RecordStore(folder.path(), no_progress()).load("graded").value().multiple == 8);
  CHECK(slurp(folder.path("graded.json")) == slurp(fixture("formats/record-1.json")));
}

TEST_CASE("a damaged record is passed over with a warning, and a later format is refused") {
  const Scratch folder;
  folder.write("torn.json", R"({"format": 1, "record": {"stop)");
  folder.write(kJournalFile, R"({"format":2,"kind":"submission","key":"odd","submission":{}})"
                             "\n");
  Warnings warnings;
  CHECK_FALSE(RecordStore(folder.path(), warnings).load("odd"));
  CHECK_THAT(warnings.all, Has("1 damaged record") && Has("'odd' is damaged"));

  folder.write(kJournalFile, R"({"format":3,"kind":"submission"})"
                             "\n");
  CHECK_THROWS_WITH(RecordStore(folder.path(), warnings), Has("use a newer sgemm"));
}

TEST_CASE("gathering takes a shard's newer records, and leaves the whole's newer ones") {
  const Scratch scratch;
  const std::string whole = scratch.path("whole");
  const std::string shard = scratch.path("shard");
  RecordFolder(whole, no_progress()).save("number", "a", 1);
  RecordFolder own(shard, no_progress(), whole);
  CHECK(own.find<int>("a") == 1);
  own.save("number", "a", 2);
  own.save("number", "b", 2);
  RecordFolder(whole, no_progress(), shard).save("number", "b", 3);

  CHECK(RecordFolder(whole, no_progress()).gather(shard) == std::set<std::string>{"a"});
  RecordFolder gathered(whole, no_progress());
  CHECK((gathered.find<int>("a") == 2 && gathered.find<int>("b") == 3));
  CHECK(gathered.gather(shard).empty());
}

TEST_CASE("of two files of format 1, gathering keeps the later") {
  const Scratch scratch;
  const std::string sample = slurp(fixture("formats/record-1.json"));
  const std::string earlier = scratch.write("whole/k.json", sample);
  scratch.write("shard/k.json", replaced(sample, R"("multiple":16)", R"("multiple":8)"));
  std::filesystem::last_write_time(
      earlier, std::filesystem::last_write_time(earlier) - std::chrono::hours(1));
  RecordFolder(scratch.path("whole"), no_progress()).gather(scratch.path("shard"));
  CHECK(RecordStore(scratch.path("whole"), no_progress()).load("k").value().multiple == 8);
}

TEST_CASE("every cause is stored by its own word") {
  for (int number = 0; number <= int(Cause::missing); number++) {
    const Outcome outcome{.cause = Cause(number)};
    CHECK(Json(outcome).get<Outcome>().cause == outcome.cause);
    CHECK(status_of(plain_cause(outcome.status())) == outcome.status());
  }
}

TEST_CASE("a stored outcome keeps the mistake that was named") {
  for (int number = 0; number <= int(MistakeKind::missing_edge_check); number++) {
    Outcome outcome{.cause = Cause::wrong_result};
    outcome.diagnosis.mistake = MistakeKind(number);
    CHECK(Json(outcome).get<Outcome>().diagnosis.mistake == MistakeKind(number));
  }
}
