#include "support/command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.h"

Command::Command(const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment, const std::string& program) {
  std::vector<std::string> words = {"env", "XDG_DATA_HOME=" + scratch_.path("data")};
  words.insert(words.end(), environment.begin(), environment.end());
  // A sanitizer's library must come first. What Python or a tester leaks is not ours.
  if (const std::string sanitizer = SGEMM_SANITIZER_LIBRARY; !sanitizer.empty()) {
    const std::string preload = "LD_PRELOAD=" + sanitizer + " ";
    for (std::string& word : words) word = sgemm::replaced(word, "LD_PRELOAD=", preload);
    words.emplace_back("LSAN_OPTIONS=detect_leaks=0");
  }
  words.push_back(program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); i++) pointers[i] = words[i].data();
  id_ = fork();
  if (id_ != 0) return;
  std::signal(SIGINT, SIG_DFL);
  dup2(creat(scratch_.path("out").c_str(), 0600), STDOUT_FILENO);
  dup2(creat(scratch_.path("err").c_str(), 0600), STDERR_FILENO);
  execvp(pointers[0], pointers.data());
  _exit(127);
}

Finished Command::wait() const {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          slurp(scratch_.path("out")), slurp(scratch_.path("err"))};
}
