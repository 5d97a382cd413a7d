#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>

#include "harness/worker/linux/confine.h"
#include "harness/worker/linux/spawn.h"
#include "harness/worker/worker.h"
#include "support/processes.h"
#include "support/scratch.h"
#include "support/setting.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

class Rogue {
 public:
  explicit Rogue(const Confinement& confinement = {}) : sandbox_{confinement, &reaper_} {
    sandbox_.confinement.scratch = reaper_.folder();
    worker_.emplace(std::filesystem::path(sgemm_program()).replace_filename("rogue_worker"),
                    &sandbox_);
    worker_->call(Start{.confinement = sandbox_.confinement}, 60);
  }

  // "allowed", "denied", or the status and the message of its end.
  std::string tries(const std::string& deed, const Variables& options = {}) {
    try {
      return worker_->call(Build{.source = deed, .parameters = options}, 60).message;
    } catch (const KernelFault& fault) {
      return std::string(to_string(fault.status())) + ": " + fault.what();
    }
  }

  std::string scratch() const { return reaper_.folder(); }

 private:
  ProcessReaper reaper_{sgemm_program()};
  Sandbox sandbox_;
  std::optional<Worker> worker_;
};

// Dummy files, listeners and a process.
class Targets {
 public:
  Targets() : bystander_(spawn({"/bin/sleep", {"sleep", "60"}, {}, {-1, -1, -1}})) {}
  Targets(const Targets&) = delete;
  Targets& operator=(const Targets&) = delete;
  ~Targets() {
    kill(bystander_, SIGKILL);
    reap(bystander_);
  }

  std::vector<std::string> deeds() {
    const std::string file = scratch_.write("other/kernel.cl", "secret");
    const std::string id = std::to_string(bystander_);
    return {"read " + file,
            "list " + scratch_.path(),
            "write " + file,
            "write " + scratch_.path("new"),
            "chmod " + file,
            "touch " + file,
            "link " + file,
            "symlink " + file,
            "truncate " + file,
            "empty " + file,
            "remove " + file,
            "tcp " + port(SOCK_STREAM),
            "udp " + port(SOCK_DGRAM),
            "connect " + path(SOCK_SEQPACKET),
            "datagram " + path(SOCK_DGRAM),
            "signal " + id,
            "sigio " + id,
            "renice " + id,
            "pin " + id,
            "read /proc/" + id + "/environ",
            "getenv SGEMM_TEST_SECRET"};
  }

 private:
  std::string port(int type) {
    const int line = listeners_.emplace_back(socket(AF_INET, type, 0)).get();
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(line, reinterpret_cast<sockaddr*>(&address), size) == 0);
    listen(line, 4);
    getsockname(line, reinterpret_cast<sockaddr*>(&address), &size);
    return std::to_string(ntohs(address.sin_port));
  }

  std::string path(int type) {
    const int line = listeners_.emplace_back(socket(AF_UNIX, type, 0)).get();
    std::string name = scratch_.path("socket" + std::to_string(type));
    sockaddr_un address{AF_UNIX};
    name.copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(bind(line, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    listen(line, 4);
    return name;
  }

  Scratch scratch_;
  std::vector<Descriptor> listeners_;
  pid_t bystander_;
};

bool can_sandbox_or_say() {
  if (!sandbox_obstacle().empty()) say_skipped("the sandbox, as " + sandbox_obstacle());
  return sandbox_obstacle().empty();
}

}  // namespace

TEST_CASE("a sandboxed worker is denied each deed that an unconfined one can do") {
  if (!can_sandbox_or_say()) return;
  const Setting abi("SGEMM_LANDLOCK_ABI", GENERATE("2", "99"));
  const Setting secret("SGEMM_TEST_SECRET", "1");
  Targets targets;
  Rogue confined({.uses_gpu = GENERATE(false, true)});
  Rogue unconfined({.sandboxed = false});
  for (const std::string& deed : targets.deeds()) {
    INFO(deed);
    CHECK(confined.tries(deed) == "denied");
    CHECK(unconfined.tries(deed) == "allowed");
  }
  CHECK(confined.tries("write " + confined.scratch() + "/own") == "allowed");
  CHECK(confined.tries("read " + unconfined.scratch() + "/linked") == "denied");
  const Descriptor inheritable(fcntl(STDIN_FILENO, F_DUPFD, 200));
  CHECK(Rogue().tries("descriptor " + std::to_string(inheritable.get())) == "denied");
}

TEST_CASE("a sandboxed worker keeps what other vendors' drivers need") {
  if (!can_sandbox_or_say()) return;
  const std::string name = GENERATE("ZE_AFFINITY_MASK", "ROCR_VISIBLE_DEVICES", "RUSTICL_FEATURES");
  const Setting chosen(name.c_str(), "1");
  const Setting cache("NEO_CACHE_DIR", "/tmp");
  Rogue rogue({.uses_gpu = true});
  CHECK(rogue.tries("getenv " + name) == "allowed");
  CHECK(rogue.tries("getenv NEO_CACHE_DIR") == "denied");
  CHECK(rogue.tries("thread new") == "allowed");
}

TEST_CASE("a driver from conda may read its environment's libraries, and nothing else there") {
  if (!can_sandbox_or_say()) return;
  const Scratch prefix;
  const std::string library = prefix.write("lib/driver/libdriver.so", "code");
  const std::string kernels = prefix.write("lib/driver/builtins.rtl", "code");
  const std::string notes = prefix.write("notes.txt", "secret");
  prefix.write("vendors/driver.icd", library + "\n");
  const Setting vendors("OCL_ICD_VENDORS", prefix.path("vendors"));
  CHECK(Rogue().tries("read " + kernels) == "denied");
  prefix.write("conda-meta/history", "");
  CHECK(Rogue().tries("read " + kernels) == "allowed");
  CHECK(Rogue().tries("read " + notes) == "denied");
}

TEST_CASE("a class among readable files stays hidden, and what is readable cannot be emptied") {
  if (!can_sandbox_or_say()) return;
  const Setting abi("SGEMM_LANDLOCK_ABI", "2");
  const Scratch software;
  const std::string library = software.write("share/driver/library", "code");
  const std::string kernel = software.write("share/class/bob/kernel.cl", "secret");
  Rogue rogue({.readable = {software.path("share")}, .hidden = {software.path("share/class")}});
  CHECK(rogue.tries("read " + library) == "allowed");
  CHECK(rogue.tries("read " + kernel) == "denied");
  CHECK(rogue.tries("empty " + library) == "denied");
  CHECK(slurp(library) == "code");
}

TEST_CASE("a worker is ended at its limits") {
  const Confinement modest{
      .sandboxed = sandbox_obstacle().empty(),
      .limits = {
          .memory_bytes = 100 * kMebibyte, .file_bytes = 2 * kMebibyte, .scratch_entries = 50}};
  const Variables linger = {{"linger", 1}};
  CHECK(Rogue(modest).tries("memory 20") == "allowed");
  CHECK_THAT(Rogue(modest).tries("memory 200", linger),
             Has("refused: the submission used more than the 100 MiB"));
  CHECK(Rogue(modest).tries("file 1") == "allowed");
  CHECK(Rogue(modest).tries("file 3") == "denied");
  CHECK_THAT(Rogue(modest).tries("files 60", linger), Has("refused: the submission's files grew"));
  CHECK_THAT(Rogue(modest).tries("garble 5000000"), Has("crash: the worker's answer is garbled"));
  if (can_sandbox_or_say())
    CHECK_THAT(Rogue(modest).tries("children 30", linger),
               Has("refused: the submission started more than the 16"));
}

TEST_CASE("nothing that a worker starts outlives it, even if the grader is killed") {
  if (!can_sandbox_or_say()) return;
  const bool killed = GENERATE(false, true);
  const Scratch scratch;
  const Setting temporary("TMPDIR", scratch.path());
  const pid_t grader = fork();
  if (grader == 0) {
    {
      Rogue rogue;
      rogue.tries("children 3");
      raise(SIGSTOP);
    }
    _exit(0);
  }
  waitpid(grader, nullptr, WUNTRACED);
  const std::string mark = "HOME=" + scratch.path();
  CHECK(processes_marked(mark) == 4);
  kill(grader, killed ? SIGKILL : SIGCONT);
  reap(grader);
  CHECK(comes_true(
      [&] { return processes_marked(mark) == 0 && std::filesystem::is_empty(scratch.path()); },
      20));
}
