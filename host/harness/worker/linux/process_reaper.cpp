#include "harness/worker/linux/process_reaper.h"

#include <sys/socket.h>

#include <array>
#include <climits>
#include <csignal>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/linux/spawn.h"

// The first message is the folder. Each later one is a group to watch, or its negative to forget.

namespace sgemm {
namespace {

void tell(const Descriptor& socket, const std::string& message) {
  while (send(socket.get(), message.data(), message.size(), MSG_NOSIGNAL) < 0 && errno == EINTR) {
  }
}

// Empty at the end.
std::string next_message() {
  std::array<char, PATH_MAX> bytes{};
  const ssize_t count = recv(STDIN_FILENO, bytes.data(), bytes.size(), 0);
  return {bytes.data(), size_t(std::max<ssize_t>(count, 0))};
}

void make_removable(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, ignored);
  for (fs::directory_iterator entry(folder, ignored); entry != end(entry);
       entry.increment(ignored)) {
    if (fs::is_directory(entry->symlink_status(ignored))) make_removable(entry->path());
  }
}

}  // namespace

ProcessReaper::ProcessReaper(const std::filesystem::path& program) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const std::filesystem::path chosen = environment_variable("TMPDIR");
  const std::filesystem::path parent = chosen.is_absolute() ? chosen : "/tmp";
  std::string name = parent / "sgemm-XXXXXX";
  if (!socket_ || mkdtemp(name.data()) == nullptr) {
    throw MachineError(formatted("cannot make a scratch folder in {}: {}; set TMPDIR to another",
                                 quote(parent.string()), last_system_error()));
  }
  folder_ = name;
  tell(socket_, name);
  id_ = spawn({program, {"sgemm", "reaper"}, {}, {theirs.get(), -1, -1}});
}

ProcessReaper::~ProcessReaper() {
  socket_ = Descriptor();
  reap(id_);
}

void ProcessReaper::watch(pid_t group) const { tell(socket_, std::to_string(group)); }

void ProcessReaper::forget(pid_t group) const { tell(socket_, std::to_string(-group)); }

int serve_as_reaper() {
  // Whoever ends every sgemm at once must not end this one before its work.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
  const std::filesystem::path folder = next_message();
  if (!folder.filename().string().starts_with("sgemm-"))
    throw InputError("`sgemm reaper` is started by sgemm itself; see `sgemm --help`");
  std::set<int64_t> groups;
  while (const auto group = parse_integer(next_message())) {
    if (*group > 1) groups.insert(*group);
    groups.erase(-*group);
  }
  for (const int64_t group : groups) kill(-pid_t(group), SIGKILL);
  if (!groups.empty()) usleep(100'000);  // for their last writes
  remove_scratch(folder);
  return 0;
}

void remove_scratch(const std::filesystem::path& folder) {
  make_removable(folder);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

}  // namespace sgemm
