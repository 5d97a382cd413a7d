#pragma once

#include <string>
#include <vector>

namespace sgemm {

constexpr int kExitDone = 0;
constexpr int kExitKernelFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitMachine = 3;

// The words that follow the command's name.
using Words = std::vector<std::string>;

// Each returns the exit code, or throws an InputError or a MachineError.
int run_command(const Words& words);
int bench_command(const Words& words);
int tune_command(const Words& words);
int grade_command(const Words& words);
int init_command(const Words& words);
int autograder_command(const Words& words);
int devices_command(const Words& words);
int probe_command(const Words& words);
int transfer_command(const Words& words);
int explain_command(const Words& words);

// Writes to standard output, and throws MachineError if that fails.
void print(const std::string& text);

}  // namespace sgemm
