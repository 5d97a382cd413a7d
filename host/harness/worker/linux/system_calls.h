#pragma once

namespace sgemm {

// Leaves this process, and all that it starts, the system calls that a driver and its compiler
// need. The others fail as if they did not exist. Throws MachineError.
void restrict_system_calls(bool uses_gpu);

}  // namespace sgemm
