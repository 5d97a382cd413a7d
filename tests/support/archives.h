#pragma once

#include "support/command.h"
#include "support/testing.h"

struct Member {
  std::string name;
  std::string content;
  std::string kind = "file";  // or link; or zeros or many, whose content is their number
};

// The bytes of a zip, or of a "tar.gz", as Python's own writers make them.
inline std::string packed(const std::vector<Member>& members, const std::string& ending = "zip") {
  const Scratch scratch;
  std::vector<std::string> words = {"tests/support/pack.py", scratch.path("archive." + ending)};
  for (const Member& member : members)
    words.insert(words.end(), {member.kind, member.name,
                               scratch.write(std::to_string(words.size()), member.content)});
  const Finished python = Command(words, {}, SGEMM_PYTHON).wait();
  INFO(python.err);
  REQUIRE(python.code == 0);
  return slurp(words[1]);
}
