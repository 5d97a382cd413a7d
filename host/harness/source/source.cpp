#include "harness/source/source.h"

#include "base/strings.h"

namespace sgemm {

Source Source::of(const std::string& file, std::string_view text) {
  Source source{{file}, {}};
  for (std::string& line : split(text, '\n')) {
    source.lines.push_back({std::move(line), 0, std::ssize(source.lines) + 1});
  }
  return source;
}

std::string Source::text() const {
  std::string all;
  for (const SourceLine& line : lines) all.append(line.text).append("\n");
  return all;
}

const SourceLine* Source::line(int64_t number) const {
  return number >= 1 && number <= std::ssize(lines) ? &lines[number - 1] : nullptr;
}

}  // namespace sgemm
