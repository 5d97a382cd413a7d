// ctest runs these under scripts/with-slurm.
#include <csignal>

#include "base/files.h"
#include "base/strings.h"
#include "cli/grading.h"
#include "cli/tuning.h"
#include "harness/worker/linux/process.h"
#include "support/processes.h"

using nlohmann::json;

namespace {

using Words = std::vector<std::string>;

const std::string kClusterRubric =
    "[correctness]\nshapes = [[64, 96, 32], [37, 21, 45]]\n[limits]\noclgrind_seconds = 0\n";

bool has_slurm_or_says() {
  const bool is_ours = sgemm::contains(sgemm::environment_variable("SLURM_CONF"), "sgemm-slurm-");
  if (!is_ours) say_skipped("Slurm, as this is not run by scripts/with-slurm");
  return is_ours;
}

// The login node finds no device, and its tasks do.
Words on_login_node() {
  return {"OCL_ICD_VENDORS=/nonexistent", "SBATCH_EXPORT=ALL,OCL_ICD_VENDORS=/etc/OpenCL/vendors"};
}

json document_of(const Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.code == 0);
  return json::parse(finished.out);
}

std::string verdicts_of(const json& grades) {
  std::string text;
  for (const json& grade : grades["submissions"])
    text +=
        json{grade["id"], grade["status"], grade["score"], grade["launch"], grade["notes"]}.dump() +
        "\n";
  return text;
}

std::string slurm(const std::string& program, const Words& words) {
  return std::string(sgemm::trim(Command(words, {}, program).wait().out));
}

void cancel_task(int number) {
  slurm("scancel", {sgemm::split(slurm("squeue", {"--noheader", "--format=%F"}), '\n')[0] + "_" +
                    std::to_string(number)});
}

}  // namespace

TEST_CASE(
    "a class gets the same verdicts locally, in shards and on Slurm, also with a task cancelled "
    "midway") {
  const Classroom room(kClusterRubric);
  // The second task gets b, and then hangs on d.
  room.hand_in("a", Classroom::sample("one-per-item"));
  room.hand_in("b", Classroom::sample("syntax-error"));
  room.hand_in("c", Classroom::sample("multiples-only"));
  room.hand_in("d", Classroom::sample("never-ends"));
  room.hand_in("e", Classroom::sample("one-per-item"));
  room.hand_in("f", "", "notes.txt");
  const auto command = [&](const std::string& out, Words words) {
    words.insert(words.end(), {"--timeout", "5", "--out", room.path(out)});
    return room.command(words);
  };
  const std::string local = verdicts_of(document_of(sgemm_with(command("local", {}))));
  CHECK_THAT(local,
             Has(R"("a","ok",60.0)") && Has(R"("c","partial",30.0)") && Has(R"("d","timeout")"));

  // These shards find the records of the local run, and so run nothing.
  const auto merge = [&](const Words& folders) {
    Words words = {"merge", "--json"};
    for (const std::string& folder : folders) words.push_back(room.path(folder));
    return sgemm_with(words, on_login_node());
  };
  CHECK(document_of(sgemm_with(command("local", {"--shard", "1/2"})))["submissions"].size() == 3);
  CHECK_THAT(merge({"local"}).err, Has("shard 2/2 is missing"));
  sgemm_with(command("local", {"--shard", "2/2"}));
  CHECK(verdicts_of(document_of(merge({"local"}))) == local);
  CHECK_THAT(merge({"local", "local/shards/2-of-2"}).err, Has("is a duplicate"));
  room.set_rubric(kClusterRubric + "[penalties]\nrace = 1\n");
  CHECK_THAT(merge({"local"}).err, Has("the rubric has changed"));
  room.set_rubric(kClusterRubric);

  if (!has_slurm_or_says()) return;
  const std::string out = "it's $(touch x) 100%j \\ `a`\n\"b\"";
  const Words on_slurm =
      command(out, {"--slurm", "--tasks", "2", "--partition", "main", "--sbatch=--time=10"});
  const Command first(on_slurm, on_login_node());
  const std::string records = room.path(out + "/shards/2-of-2/records/journal.jsonl");
  REQUIRE(comes_true([&] { return records_in(records) == 1; }));
  cancel_task(2);
  const Finished cancelled = first.wait();
  CHECK(cancelled.code == 3);
  CHECK_THAT(cancelled.err, Has("did not finish task 2 of 2") && Has("CANCELLED"));
  const std::string finished_before = slurp(records);
  const Finished again = sgemm_with(on_slurm, on_login_node());
  CHECK_THAT(again.err, Has("task 2 of 2"));
  CHECK(verdicts_of(document_of(again)) == local);
  CHECK(slurp(records).starts_with(finished_before));
  const std::string key = json::parse(finished_before)["key"];
  CHECK(slurp(records).find(key) == slurp(records).rfind(key));
  CHECK(slurp(room.path(out + "/grades.csv")) == slurp(room.path("local/grades.csv")));
}

TEST_CASE(
    "an exhaustive search finds the same locally, in shards and on Slurm, also with a task "
    "cancelled midway") {
  const Tuner tuner;
  const auto command = [&](const std::string& out, Words words,
                           const char* strategy = "exhaustive") {
    words.insert(words.begin(), {fixture("tuning/modes.cl"), "--param", "MODE=0..2,5..7",
                                 "--strategy", strategy, "--jobs", "1", "--out", tuner.path(out)});
    return tuner.command(words);
  };
  const auto local = statuses_by("MODE", document_of(sgemm_with(command("local", {}))));
  CHECK((local.size() == 6 && local.at(0) == "ok" && local.at(2) != "ok"));

  for (const char* shard : {"1/2", "2/2"})
    CHECK(document_of(sgemm_with(command("local", {"--shard", shard})))["evaluated"] == 3);
  const json merged =
      document_of(sgemm_with({"merge", tuner.path("local"), "--json"}, on_login_node()));
  CHECK(
      (statuses_by("MODE", merged) == local && local.at(merged["best"]["params"]["MODE"]) == "ok"));

  if (!has_slurm_or_says()) return;
  const Words on_slurm = command("out", {"--slurm", "--tasks", "2"});
  const Command first(on_slurm, on_login_node());
  const std::string journal = tuner.path("out/shards/search-2-of-2/journal.jsonl");
  REQUIRE(comes_true([&] { return records_in(journal) >= 1; }));
  cancel_task(2);
  CHECK_THAT(first.wait().err, Has("did not finish task 2 of 2"));
  const json result = document_of(sgemm_with(on_slurm, on_login_node()));
  CHECK(statuses_by("MODE", result) == local);
  INFO(slurp(journal));
  CHECK(records_in(journal) == 3);
  CHECK(result["resumed"] >= 4);
  CHECK(local.at(result["best"]["params"]["MODE"]) == "ok");
  CHECK(std::filesystem::exists(tuner.path("out/modes.tuned.cl")));

  // With the model, a round takes what the journal lacks.
  const json rounds = document_of(
      sgemm_with(command("out", {"--slurm", "--param", "MODE=8"}, "model"), on_login_node()));
  CHECK((rounds["evaluated"] == 7 && rounds["resumed"] == 6 &&
         records_in(tuner.path("out/shards/round-1-of-1/journal.jsonl")) == 1));
}

TEST_CASE("Ctrl-C leaves a benchmark in the queue, and the same command rejoins it") {
  if (!has_slurm_or_says()) return;
  const Scratch scratch;
  const Words words = {"bench",
                       "--shapes",
                       scratch.write("s.csv", "m,n,k\n8,8,8\n9,7,5\n3,3,3\n"),
                       "--kernel",
                       "naive",
                       "--time",
                       "0.05",
                       "--out",
                       scratch.path("out"),
                       "--csv",
                       scratch.path("r.csv"),
                       "--json",
                       "--slurm",
                       "--tasks",
                       "2",
                       "--sbatch=--hold"};
  const Command first(words, on_login_node());
  std::string job;
  REQUIRE(comes_true([&] {
    return !(job = slurm("squeue", {"--noheader", "--format=%F"})).empty();
  }));
  kill(first.id(), SIGINT);
  const Finished stopped = first.wait();
  CHECK(stopped.code == 128 + SIGINT);
  CHECK_THAT(stopped.err, Has("2 waiting") && Has("scancel " + job) && Has("run the same command"));

  const Command second(words, on_login_node());
  slurm("scontrol", {"release", job});
  const Finished rejoined = second.wait();
  CHECK_THAT(rejoined.err, Has("rejoining job " + job) && !Has("submitted"));
  const json rows = document_of(rejoined)["results"];
  CHECK((rows.size() == 6 && rows[2]["m"] == 9 && rows[2]["status"] == "ok" &&
         rows[2]["vs_clblast"] > 0 && std::ranges::count(slurp(scratch.path("r.csv")), '\n') == 7));
  CHECK_THAT(
      sgemm_with({"bench", "--slurm", "--partition", "nowhere", "--out", scratch.path("other")})
          .err,
      Has("nvalid partition"));
}
