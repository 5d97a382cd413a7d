#include <numeric>

#include "harness/cluster/shard_note.h"
#include "harness/cluster/slurm.h"
#include "harness/panels/partition.h"
#include "support/h100.h"
#include "support/property.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("rows are shared in proportion to speed") {
  CHECK(share_rows(1000, {3, 1}, 1) == std::vector<int64_t>{750, 250});
  CHECK(share_rows(1000, {1, 0, 1}, 128) == std::vector<int64_t>{512, 0, 488});
  CHECK(share_rows(1, {1, 2, 1}, 1) == std::vector<int64_t>{0, 1, 0});
  // A unit would hold the whole up on so slow a device.
  CHECK(share_rows(1024, {100, 1}, 128) == std::vector<int64_t>{1024, 0});
}

TEST_CASE("panels take each term once, and each fits") {
  check_property(300, [] {
    const Shape whole{pick(1, 40), pick(1, 40), pick(1, 40), pick(1, 2)};
    const int64_t room = pick(4, 600);
    const std::vector<int64_t> rows =
        share_rows(whole.m, {double(pick(1, 9)), double(pick(0, 9)), 1}, pick(1, 8));
    std::vector<int64_t> depths(whole.elements(kC));
    for (size_t device = 0; device < rows.size(); device++) {
      const int64_t first_row =
          std::accumulate(rows.begin(), rows.begin() + int64_t(device), int64_t{0});
      for (const auto& [first, shape, launch] :
           cut_into_panels(whole, first_row, rows[device], room, 1)) {
        RC_ASSERT(std::max({shape.elements(kA), shape.elements(kB), shape.elements(kC)}) <= room);
        for (int64_t i = 0; i < shape.m * shape.n; i++) {
          int64_t& depth = depths.at((first.batch * whole.m + first.m + i / shape.n) * whole.n +
                                     first.n + i % shape.n);
          depth = depth == first.k ? depth + shape.k : -1;
        }
      }
    }
    RC_ASSERT(std::ranges::count(depths, whole.k) == std::ssize(depths));
  });
  CHECK_THROWS_WITH(cut_into_panels({4096, 4096, 4096}, 0, 4096, 100, 1), Has("raise --memory"));
}

TEST_CASE("shards share out any count exactly") {
  check_property(100, [] {
    const int64_t count = pick(1, 9);
    const int64_t pieces = pick(0, 30);
    const Shard shard{pick(1, count), count};
    int64_t owned = 0;
    for (int64_t piece = 0; piece < pieces; piece++) owned += shard.owns(piece) ? 1 : 0;
    RC_ASSERT(owned == shard.share_of(pieces));
  });
  for (const char* text : {"0/2", "3/2", "1", "1/2/3", "a/b", "1/1001"})
    CHECK_THROWS_WITH(parse_shard(text), Has("I from 1 to N"));
  CHECK(number_ranges({1, 2, 3, 5, 7, 8}) == "1-3,5,7-8");
}

TEST_CASE("a shard's files of format 1 are read whole, and a set of shards must be whole") {
  const ShardNote first = find_notes(fixture("formats/shards-1")).at(0);
  CHECK((first.command == "bench" && first.shard == Shard{1, 2} && first.done &&
         first.device.compute_units == 2 && first.identity.size() == 3));

  const auto with_second = [&](const std::function<void(ShardNote&)>& change) {
    ShardNote second = first;
    second.shard.number = 2;
    change(second);
    require_whole_set({first, second});
  };
  CHECK_NOTHROW(with_second([](ShardNote& note) { note.device.index = 3; }));
  CHECK_THROWS_WITH(with_second([](ShardNote& note) { note.shard.number = 1; }),
                    Has("is a duplicate") && Has("shard 2/2 is missing"));
  CHECK_THROWS_WITH(with_second([](ShardNote& note) { note.done = false; }),
                    Has("shard 2/2 in") && Has("is unfinished"));
  CHECK_THROWS_WITH(with_second([](ShardNote& note) { note.identity["source"] = "x"; }),
                    Has("is from another source"));
  CHECK_THROWS_WITH(with_second([](ShardNote& note) { note.shard.count = 3; }), Has("is one of 3"));
  CHECK_THROWS_WITH(with_second([](ShardNote& note) { note.device = described_h100(); }),
                    Has("their times cannot be compared"));
}
