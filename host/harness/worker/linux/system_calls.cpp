// The system calls that a sandboxed worker may make.

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/strings.h"
#include "harness/worker/linux/confine.h"

namespace sgemm {
namespace {

// These touch only the caller, what it has open, or paths that Landlock guards. Absent on purpose:
// truncate, chmod, chown, utimes and attributes, which ABI 2 does not guard; setsid and setpgid, by
// which a process would leave the group that is killed; and clone3, whose flags cannot be seen.
constexpr std::string_view kHarmlessCalls =
    "read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range dup dup2 dup3 "
    "pipe pipe2 sendfile copy_file_range ftruncate fsync fdatasync flock fadvise64 "
    "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink "
    "readlinkat getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat "
    "rename renameat renameat2 link linkat symlink symlinkat "
    "brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy set_mempolicy "
    "futex set_robust_list set_tid_address rseq membarrier arch_prctl "
    "poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 "
    "nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times pause "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall "
    "sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max "
    "sched_get_priority_min getcpu getpid getppid gettid getuid geteuid getgid getegid getpgrp "
    "getrlimit getrusage getrandom sysinfo uname "
    "execve vfork fork wait4 waitid exit exit_group "
    "sendto sendmsg recvfrom recvmsg setsockopt getsockopt";

constexpr uint64_t kIntBits = 0xFFFFFFFF;  // the kernel ignores the rest of an int argument

scmp_arg_cmp argument_is(unsigned index, uint64_t value, uint64_t mask = kIntBits) {
  return {index, SCMP_CMP_MASKED_EQ, mask, value};
}

class CallFilter {
 public:
  void add(const std::string& name, std::initializer_list<scmp_arg_cmp> conditions = {},
           uint32_t action = SCMP_ACT_ALLOW) const {
    const int number = seccomp_syscall_resolve_name(name.c_str());
    if (number < 0) return;  // not on this architecture
    check(seccomp_rule_add_array(filter_.get(), action, number, unsigned(conditions.size()),
                                 conditions.begin()));
  }

  void enforce() const {
    check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_CTL_TSYNC, 1));
    check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_CTL_SSB, 1));  // or older kernels slow it
    check(seccomp_load(filter_.get()));
  }

 private:
  static void check(int result) {
    if (result != 0)
      throw MachineError("seccomp failed: " + std::generic_category().message(-result));
  }

  std::unique_ptr<void, decltype(&seccomp_release)> filter_{seccomp_init(SCMP_ACT_ERRNO(ENOSYS)),
                                                            seccomp_release};
};

void allow_file_calls(const CallFilter& filter) {
  // O_TRUNC empties a file even if it is opened for reading, which is all that ABI 2 would check.
  for (const auto& [name, flags] : {std::pair{"open", 1U}, {"openat", 2U}}) {
    filter.add(name, {argument_is(flags, 0, O_TRUNC)});
    for (const int mode : {O_WRONLY, O_RDWR})
      filter.add(name, {argument_is(flags, O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
  }
  // With this answer, posix_fallocate writes the blocks itself, within the limit on a file's size.
  filter.add("fallocate", {}, SCMP_ACT_ERRNO(EOPNOTSUPP));
  // F_SETOWN and its kin would have the kernel signal another process.
  for (const int command :
       {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW})
    filter.add("fcntl", {argument_is(1, command)});
  for (const int request : {TCGETS, FIONREAD, FIONBIO, FIOCLEX})
    filter.add("ioctl", {argument_is(1, request)});
}

void allow_process_calls(const CallFilter& filter) {
  constexpr uint64_t kEscapes = CLONE_PARENT | CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET |
                                CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER | CLONE_NEWUTS;
  filter.add("clone", {argument_is(0, 0, kEscapes)});
  // With SIGCONT a child could keep it running between requests, and SIGKILL or SIGTERM would pass
  // for the machine's.
  for (int number = 0; number <= SIGRTMAX; number++) {
    if (number == SIGCONT || number == SIGKILL || number == SIGTERM) continue;
    filter.add("kill", {argument_is(0, getpid()), argument_is(1, number)});
    filter.add("tgkill", {argument_is(0, getpid()), argument_is(2, number)});
  }
  filter.add("prlimit64", {argument_is(0, 0)});
  filter.add("sched_setaffinity", {{0, SCMP_CMP_EQ, 0, 0}});
  // ROCm starts no thread unless it can set that thread's affinity. A thread's id cannot be told
  // from another process's, so the call succeeds and does nothing.
  filter.add("sched_setaffinity", {{0, SCMP_CMP_NE, 0, 0}}, SCMP_ACT_ERRNO(0));
  for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ})
    filter.add("prctl", {argument_is(0, option)});
}

void allow_gpu_calls(const CallFilter& filter) {
  // By their second byte: NVIDIA's two modules, DRM, AMD's KFD, and WSL's.
  for (const uint8_t driver : {'F', '\0', 'd', 'K', 'G'})
    filter.add("ioctl", {argument_is(1, driver << 8, 0xFF00)});
  filter.add("memfd_create");
  // NVIDIA's driver must be able to look for its daemon. Such a socket can send nothing
  // unconnected.
  filter.add("socket", {argument_is(0, AF_UNIX), argument_is(1, SOCK_SEQPACKET, 0xFF)});
  filter.add("bind");
  filter.add("listen");
  filter.add("connect", {}, SCMP_ACT_ERRNO(ENOENT));
}

}  // namespace

void restrict_system_calls(bool uses_gpu) {
  const CallFilter filter;
  for (const std::string& name : split(kHarmlessCalls, ' ')) filter.add(name);
  allow_file_calls(filter);
  allow_process_calls(filter);
  if (uses_gpu) allow_gpu_calls(filter);
  filter.enforce();
}

}  // namespace sgemm
