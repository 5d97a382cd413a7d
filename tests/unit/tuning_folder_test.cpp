#include "output/tuning_folder.h"

#include "harness/journal/journal.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("a tuning replaces its own files, and none that the user wrote or edited") {
  const Scratch folder;
  for (const char* name :
       {"results.csv", "report.html", "results.t4.json", "my.tuned.cl", "my.tuned.toml"}) {
    folder.write(name, "mine\n");
    CHECK_THROWS_WITH(require_own_tuning_files(folder.path(), "src/my.cl"), Has(name));
    CHECK_THROWS_WITH(write_tuning_files(folder.path(), {{name, "first"}}), Has(name));
    CHECK(slurp(folder.path(name)) == "mine\n");
    std::filesystem::remove(folder.path(name));

    write_tuning_files(folder.path(), {{name, "first"}});
    CHECK(write_tuning_files(folder.path(), {{name, "second"}}).empty());
    CHECK(slurp(folder.path(name)) == "second");
    folder.write(name, "second, edited");
    CHECK_THROWS_WITH(require_own_tuning_files(folder.path(), "src/my.cl"), Has(name));
    std::filesystem::remove(folder.path(name));
  }
}

TEST_CASE("a tuning's files that no ledger vouches for are kept under another name") {
  const Scratch folder;
  folder.write("my.tuned.toml", "# Tuned: my.cl\nformat = 1\n");
  folder.write("my.tuned.cl", "perhaps edited");
  require_own_tuning_files(folder.path(), "my.cl");
  const auto notes = write_tuning_files(
      folder.path(), {{"my.tuned.toml", "# Tuned: my.cl\nformat = 1\n"}, {"my.tuned.cl", "new"}});
  REQUIRE(notes.size() == 1);
  CHECK_THAT(notes[0], Has("my.tuned.outdated.cl"));
  CHECK(slurp(folder.path("my.tuned.outdated.cl")) == "perhaps edited");
  CHECK(slurp(folder.path("my.tuned.cl")) == "new");
}

TEST_CASE("another program's journal is not added to") {
  const Scratch folder;
  CHECK_THROWS_WITH(require_own_journal(folder.write("a.jsonl", "{\"day\": 1}\n")),
                    Has("not a journal"));
  CHECK_NOTHROW(require_own_journal(folder.write("b.jsonl", "{\"failed_at")));
  CHECK_NOTHROW(require_own_journal(fixture("formats/journal-1.jsonl")));
}
