#include "harness/worker/linux/host_memory.h"

#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("the memory is that of a job's cgroup, and not the node's") {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n");
  CHECK(available_host_bytes(root.path()) == 819200);

  root.write("proc/self/cgroup", "0::/slurm/job_7/step_batch/task_0\n");
  root.write("sys/fs/cgroup/slurm/job_7/step_batch/task_0/memory.max", "max\n");
  root.write("sys/fs/cgroup/slurm/job_7/memory.max", "4096\n");
  root.write("sys/fs/cgroup/slurm/job_8/memory.max", "1\n");
  CHECK(available_host_bytes(root.path()) == 4096);

  root.write("proc/self/cgroup",
             "5:cpu,cpuacct:/slurm/job_8\n4:memory:/slurm/uid_1/job_9/step_0\n");
  root.write("sys/fs/cgroup/memory/slurm/uid_1/job_9/memory.limit_in_bytes", "8192\n");
  CHECK(available_host_bytes(root.path()) == 8192);
  // A container sees its own cgroup as the root.
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2048\n");
  CHECK(available_host_bytes(root.path()) == 2048);
}
