#include <sched.h>

#include <csignal>

#include "harness/races/samples.h"
#include "harness/worker/linux/contention.h"
#include "harness/worker/linux/spawn.h"
#include "intake/rubric/rubric_file.h"
#include "score/keys.h"
#include "support/processes.h"
#include "support/property.h"

using namespace sgemm;

namespace {

Launch launch_in_tiles_of_16() {
  Launch launch{
      .arguments = {"A", "B", "C", "M", "N", "K"}, .local = {"16", "16"}, .global = {"N", "M"}};
  for (const char* name : {"a", "b", "c"})
    launch.signature.parameters.push_back({name, "float", AddressSpace::global});
  for (const char* name : {"rows", "columns", "depth"})
    launch.signature.parameters.push_back({name, "int"});
  return launch;
}

}  // namespace

TEST_CASE("most shapes share one sample with all three edges") {
  const Samples samples("for (int k = 0; k < depth; k++) if (i < rows) f();",
                        launch_in_tiles_of_16(), {});
  CHECK(samples.with_all_edges({1000, 257, 3}) == Shape{21, 23, 27});
  CHECK(samples.like({1000, 257, 3}).front() == Shape{24, 17, 3});
  CHECK(samples.like({4096, 4096, 4096}).front() == Shape{32, 32, 32});
}

TEST_CASE("a kernel that returns before a barrier is sampled with the shape's own remainders") {
  Launch launch = launch_in_tiles_of_16();
  launch.signature.entry = "f";
  const Samples samples("void f() { if (4 * get_global_id(1) >= rows) return; barrier(0); }",
                        launch, {});
  CHECK(samples.with_all_edges({75, 107, 59}) == Shape{27, 27, 27});
}

TEST_CASE("a sample takes the path that its shape takes") {
  const Samples samples(
      "const int steps = depth / T; if (columns >= 512 && i < rows) f(); if (!((int)rows % 4)) g();"
      "x = steps > 4 ? 1 : 2; if (depth & 1) h();",
      launch_in_tiles_of_16(), {{"T", 16}});
  const auto path = [](const Shape& shape) {
    return std::tuple(shape.n >= 512, shape.m % 4 == 0, shape.k / 16 > 4, shape.k % 2);
  };
  check_property(200, [&] {
    const Shape shape{pick(1, 5000), pick(1, 1500), pick(1, 300)};
    for (const Shape& sample : samples.like(shape)) RC_ASSERT(path(sample) == path(shape));
    const Shape edges = samples.with_all_edges(shape);
    RC_ASSERT(path(edges) == path(shape));
    RC_ASSERT(edges.m < 48);
    RC_ASSERT(edges.n < 528);
  });
}

TEST_CASE("a race between work-groups is told from one within a group") {
  const auto flaw_of = [](const std::string& second_group) {
    return parse_oclgrind_log(
               "\nWrite-write data race at global memory address 0x1\n\tKernel: f\n\t\n"
               "\tFirst entity:  Global(0,0,0) Local(0,0,0) Group(0,0,0)\n\t\n"
               "\tSecond entity: Global(9,0,0) Local(1,0,0) " +
                   second_group + "\n",
               {})
        .findings.at(0)
        .cause;
  };
  CHECK(flaw_of("Group(0,0,0)") == Cause::race);
  CHECK(flaw_of("Group(1,0,0)") == Cause::race_between_groups);
}

TEST_CASE("Oclgrind's budget is spent by work alone") {
  const Source source;
  Simulator simulator(source, {}, 2);
  const Simulator::Job job{.sample = {8, 8, 8}, .work = kSimulatedEachSecond};
  CHECK((!simulator.reserve(job) && !simulator.reserve(job)));
  CHECK_THAT(simulator.reserve(job).value().gap, Has("past Oclgrind's budget"));
}

TEST_CASE("a record's key changes with the sandbox and with Oclgrind's budget") {
  const auto key = [](const std::string& limits, bool sandboxed) {
    return grader::conditions_key(grader::parse_rubric("[limits]\n" + limits, ""), {}, sandboxed);
  };
  CHECK(std::set{key("", true), key("", false), key("oclgrind_seconds = 0", true)}.size() == 3);
}

TEST_CASE("a process that shares its core loses time") {
  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(sched_getcpu(), &core);
  std::array<pid_t, 2> ids{};
  for (pid_t& id : ids) {
    id = spawn({"/bin/sh", {"sh", "-c", "while :; do :; done"}, {}, {-1, -1, -1}});
    sched_setaffinity(id, sizeof core, &core);
  }
  const Contention contention(ids[0]);
  CHECK(comes_true([&] { return contention.lost_seconds() > 0.1; }, 30));
  for (const pid_t id : ids) {
    kill(id, SIGKILL);
    reap(id);
  }
}
