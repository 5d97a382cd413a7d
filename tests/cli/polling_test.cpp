// How sgemm talks to Slurm's controller. A second cluster needs Slurm's accounting database, so
// scripts stand in for sbatch and squeue here; cluster_test.cpp has the real ones.

#include "base/files.h"
#include "base/strings.h"
#include "support/command.h"
#include "support/testing.h"

namespace {

// The job runs its one task at once, and squeue lists it only when asked for the cluster `far`.
Finished bench_on_stand_ins(const Scratch& scratch, const std::string& setting) {
  const std::string log = scratch.path("asked");
  const auto install = [&](const std::string& name, const std::string& body) {
    std::filesystem::permissions(scratch.write("bin/" + name, "#!/bin/sh\n" + body),
                                 std::filesystem::perms::owner_all);
  };
  install(
      "sbatch",
      "for script; do :; done\n(sleep 3; SLURM_ARRAY_TASK_ID=1 sh \"$script\"; echo COMPLETED >" +
          log + ".state) >/dev/null 2>&1 &\necho RUNNING >" + log + ".state\necho '7;far'\n");
  install("squeue", "echo \"$*\" >>" + log +
                        "\ncase $* in *--clusters=far*) echo 'CLUSTER: far'\n[ ! -e " + log +
                        ".state ] || echo \"7|1|$(cat " + log + ".state)|None\";; esac\n");
  return sgemm_with(
      {"bench", "--shapes", scratch.write("s.csv", "m,n,k\n8,8,8\n"), "--kernel", "fast", "--time",
       "0.01", "--slurm", "--out", scratch.path("out")},
      {"PATH=" + scratch.path("bin") + ":" + sgemm::environment_variable("PATH"), setting});
}

}  // namespace

TEST_CASE("a job on the cluster that SBATCH_CLUSTERS names is followed there, with few polls") {
  const Scratch scratch;
  const auto start = std::chrono::steady_clock::now();
  const Finished run = bench_on_stand_ins(scratch, "SBATCH_CLUSTERS=far");
  INFO(run.err);
  CHECK(run.code == 0);
  CHECK_THAT(run.out, Has("8x8x8"));
  // One before the job, one as it starts, one as it ends, and otherwise one in ten seconds.
  const auto tens = (std::chrono::steady_clock::now() - start) / std::chrono::seconds(10);
  CHECK(std::ranges::count(slurp(scratch.path("asked")), '\n') <= 3 + tens);
}

TEST_CASE("a job that squeue never lists is not taken for one that has failed") {
  const Scratch scratch;
  const Finished run = bench_on_stand_ins(scratch, "SBATCH_CLUSTERS=");
  CHECK(run.code == 3);
  CHECK_THAT(run.err,
             Has("sbatch took job 7, but squeue does not list it") && !Has("did not finish"));
}
