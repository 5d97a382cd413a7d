// The disk cache and the stored tunings.

#include <sys/stat.h>

#include <fstream>

#include "base/format.h"
#include "engine/device/program_cache.h"
#include "library/spy.h"
#include "library/user.h"

namespace {

namespace fs = std::filesystem;

// As a new process would.
int compiles_for_a_product(const User& user) {
  sgemm::release();
  spy.sources_compiled = 0;
  CHECK(user.can_multiply());
  return spy.sources_compiled;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

// The largest first, which is the multiply.
std::vector<fs::path> programs_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".bin"; });
  std::ranges::sort(files, std::greater(),
                    [](const fs::path& file) { return fs::file_size(file); });
  return files;
}

// While it lives, the driver is given the mistake in place of the text.
class FaultyCompiler {
 public:
  FaultyCompiler(std::string text, std::string mistake) {
    spy.miscompiled = std::move(text);
    spy.mistake = std::move(mistake);
  }
  FaultyCompiler(const FaultyCompiler&) = delete;
  FaultyCompiler& operator=(const FaultyCompiler&) = delete;
  ~FaultyCompiler() { spy.miscompiled.clear(); }
};

// Makes `fast` leave out the last of K, where the preprocessor's `condition` holds.
FaultyCompiler dropping_a_term(const User& user, const std::string& condition) {
  const std::string start = "  const long a_row = ";
  const std::string call = "  multiply_unit(open_operand(A";
  // So that a change to either kernel shows on any device.
  CHECK_THAT(slurp("kernels/fast/cpu.cl"), Has(start));
  CHECK_THAT(slurp("kernels/fast/gpu.cl"), Has(call));
  if (user.info.kind == sgemm::DeviceKind::cpu)
    return {start, "\n#if " + condition + "\njobs.extents[DEPTHS]--;\n#endif\n" + start};
  return {call, "\n#if " + condition + "\ns.k--;\n#endif\n" + call};
}

}  // namespace

TEST_CASE("a compiled program comes from the disk, and a cache that is spoilt only costs time") {
  const User user;  // first, so that the driver's own cache stays where it is
  const Scratch cache;
  const Setting moved("XDG_CACHE_HOME", cache.path());
  const fs::path folder = cache.path("sgemm/programs");
  const int programs = compiles_for_a_product(user);
  REQUIRE(std::ssize(programs_in(folder)) == programs);
  REQUIRE(programs > 0);
  CHECK(compiles_for_a_product(user) == 0);

  const fs::path file = programs_in(folder).front();
  const std::string whole = slurp(file);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() - 1), std::string()}) {
    cache.write(file, damaged);
    CHECK(compiles_for_a_product(user) == 1);
    CHECK(compiles_for_a_product(user) == 0);
  }
  fs::remove(file);
  REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  for (size_t i = 0; i < sgemm::ProgramCache::kMostFiles; i++) {
    std::ofstream(folder / std::to_string(i)) << "of another driver";
    fs::last_write_time(folder / std::to_string(i),
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  CHECK(compiles_for_a_product(user) == 1);
  CHECK(files_in(folder).size() == sgemm::ProgramCache::kMostFiles);
  CHECK(fs::is_regular_file(file));

  // Not even root can write there.
  const Setting read_only("XDG_CACHE_HOME", "/proc");
  CHECK(compiles_for_a_product(user) == programs);
}

TEST_CASE("a stored tuning is used for its class, and one that cannot be is passed over") {
  const User user;
  const Scratch data;
  const Setting moved("XDG_DATA_HOME", data.path());
  const Setting no_cache("XDG_CACHE_HOME", "/proc");
  const bool on_cpu = user.info.kind == sgemm::DeviceKind::cpu;
  const auto store = [&](const std::string& name, const std::string& parameters) {
    data.write("sgemm/tunings/" + name,
               sgemm::formatted(R"({{"format": 1, "tunings": [{{"kernel": "fast", "device": "{}",
                 "architecture": "{}", "vendor": "", "kind": "{}", "driver": "", "m": 40, "n": 40,
                 "k": 40, "batch": 1, "median_ms": 1, "params": {{{}}}}}]}})",
                                user.info.name, user.info.architecture, to_string(user.info.kind),
                                parameters));
  };
  data.write("sgemm/tunings/1-damaged.json", "{\"format\": 1, \"tun");
  store("2-impossible.json", R"("ROWS": 0, "TILE_M": 0)");
  store("3-good.json", R"("ROWS": 3, "ORDER": 1, "LEAD": 2)");
  const std::string tuned = on_cpu ? "-DROWS=3" : "-DLEAD=2";
  CHECK(user.can_multiply(40));
  CHECK_THAT(spy.last_build_options, Has(tuned));
  {
    sgemm::release();
    const FaultyCompiler faulty = dropping_a_term(user, on_cpu ? "ROWS == 3" : "LEAD == 2");
    CHECK(user.can_multiply(40));
    CHECK_THAT(spy.last_build_options, !Has(tuned));
  }
  CHECK(user.can_multiply(400));
  CHECK_THAT(spy.last_build_options, !Has(tuned));
}

TEST_CASE("a kernel is tested once, and one that the driver gets wrong is never used") {
  const User user;
  const Scratch cache;
  const Setting moved("XDG_CACHE_HOME", cache.path());
  const auto launches_as_new_process = [&] {
    sgemm::release();
    spy.launches = 0;
    CHECK(user.can_multiply());
    return spy.launches.load();
  };
  CHECK(launches_as_new_process() > 1);
  CHECK(launches_as_new_process() == 1);

  const auto check_refusal = [&] {
    for (int process = 0; process < 2; process++) {
      sgemm::release();
      spy.launches = 0;
      const cl::Buffer a = user.upload(Floats(1600, 2));
      const cl::Buffer c = user.upload(Floats(1600, 7));
      CHECK_THROWS_WITH(sgemm::gemm(user.queue(), {40, 40, 40, {a()}, {a()}, {c()}}),
                        Has("gets a test of"));
      CHECK(user.download(c) == Floats(1600, 7));
      CHECK((spy.launches == 0) == (process == 1));
    }
  };
  fs::remove_all(cache.path("sgemm"));
  {
    const FaultyCompiler faulty = dropping_a_term(user, "1");
    check_refusal();
  }
  fs::remove_all(cache.path("sgemm"));
  const FaultyCompiler ending_loops_early("round < rounds", "round < min(rounds, 65535u)");
  check_refusal();
}
