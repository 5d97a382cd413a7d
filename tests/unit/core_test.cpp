#include <filesystem>
#include <future>
#include <thread>

#include "base/affinity.h"
#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/shape.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("a size is a whole number from 1 to 2^31 - 1") {
  CHECK(parse_size("1", "M") == 1);
  CHECK(parse_size("2147483647", "M") == 2147483647);
  for (const char* text :
       {"0", "-3", "", "abc", "1.5", "1e3", "12x", "2147483648", "99999999999999999999", "+-1"}) {
    CHECK_THROWS_WITH(parse_size(text, "M"), Has("M must be a whole number"));
  }
}

TEST_CASE("elements are named by row, column and product") {
  CHECK(element_name({3, 5, 2}, kC, 7) == "C[1][2]");
  CHECK(element_name({3, 5, 2, 4}, kC, 37) == "C[1][2] of product 2");
}

TEST_CASE("text cannot steer a terminal") {
  CHECK(printable("a\x1b[2Jb\r") == "a\\x1b[2Jb\\x0d");
  CHECK(printable("\xc2\x9b\xff") == "\\xc2\\x9b\\xff");
  CHECK(printable("\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80\xea\xb0") ==
        R"(\xed\xa0\x80\xc0\xaf\xf4\x90\x80\x80\xea\xb0)");
  CHECK(printable("행렬 é\n") == "행렬 é\n");
  CHECK(one_line("a\nb\tc") == "a\\nb\\tc");
}

TEST_CASE("statistics") {
  CHECK(median({3, 1, 2}) == 2);
  CHECK(median({4, 1, 2, 3}) == 2.5);
  CHECK(geometric_mean({1, 4, 16}) == Approx(4));
  CHECK(relative_spread({8, 9, 10, 11, 12}) == Approx(0.2));
}

TEST_CASE("parallel ranges cover each item once") {
  for (const int count : {0, 1, 7, 1001}) {
    std::vector<int> visits(count);
    parallel_ranges(count, 1000000, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; i++) visits[i]++;
    });
    CHECK(visits == std::vector<int>(count, 1));
  }
}

TEST_CASE("files are replaced whole, through links, with nothing left beside them") {
  const Scratch scratch;
  const std::string path = scratch.write("a", "old");
  std::filesystem::create_symlink(path, scratch.path("link"));
  write_file(scratch.path("link"), {"new ", "text"});
  CHECK(slurp(path) == "new text");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 2);
}

TEST_CASE("file errors name the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_file(scratch.path("none"), 10), Has("No such file"));
  CHECK_THROWS_WITH(read_file(scratch.path(), 10), Has("Is a directory"));
  CHECK_THROWS_WITH(read_file(scratch.write("long", "12345"), 4), Has("the limit is 4 bytes"));
  CHECK_THROWS_AS(require_writable(scratch.path("none/a.csv")), InputError);
  CHECK_THROWS_AS(require_writable(scratch.path()), InputError);
  CHECK_THROWS_AS(write_file(scratch.path("none/a.csv"), {"x"}), MachineError);
}

TEST_CASE("a file that is written again keeps its permissions") {
  const Scratch scratch;
  using std::filesystem::perms;
  for (const perms wanted : {perms(0600), perms(0640), perms(0755)}) {
    const std::string file = scratch.write("grades.csv", "old");
    std::filesystem::permissions(file, wanted);
    write_file(file, {"new"});
    CHECK(slurp(file) == "new");
    CHECK(std::filesystem::status(file).permissions() == wanted);
  }
}

TEST_CASE("pinning gives each thread a core of its own, and can be undone") {
  const Cores cores;
  const Threads earlier = namesakes_of(gettid());
  std::promise<void> end;
  const std::shared_future<void> ended = end.get_future();
  std::vector<std::jthread> waiting;
  while (std::ssize(waiting) < cores.count()) waiting.emplace_back([ended] { ended.wait(); });
  const Threads started = without(namesakes_of(gettid()), earlier);
  const auto cores_of = [](pid_t thread) {
    cpu_set_t set{};
    sched_getaffinity(thread, sizeof set, &set);
    return set;
  };
  CHECK(std::ssize(started) == cores.count());
  cores.pin(started);
  cpu_set_t all{};
  for (const pid_t thread : started) {
    const cpu_set_t own = cores_of(thread);
    CHECK(CPU_COUNT(&own) == 1);
    CPU_OR(&all, &all, &own);
  }
  CHECK(CPU_COUNT(&all) == cores.count());
  cores.unpin(started);
  const cpu_set_t freed = cores_of(*started.begin());
  CHECK(CPU_COUNT(&freed) == cores.count());
  end.set_value();
}
