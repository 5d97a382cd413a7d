#include "harness/input/kernel_file.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/manifest/tokens.h"
#include "harness/input/decode.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

class DiskFiles : public SourceFiles {
 public:
  std::optional<fs::path> find(const fs::path& path) const override {
    return is_ordinary_file(path) ? std::optional(path) : std::nullopt;
  }

  fs::path identity(const fs::path& path) const override {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
  }

  std::string bytes(const fs::path& path) const override {
    return read_file(path, kLargestTextBytes);
  }
};

class IncludePaster {
 public:
  IncludePaster(const SourceFiles& files, int64_t most_bytes)
      : files_(files), most_bytes_(most_bytes) {}

  Source run(const fs::path& path) {
    paste(path);
    return source_;
  }

 private:
  void paste(const fs::path& path) {
    constexpr size_t kMostFiles = 200;
    const std::string saved = files_.bytes(path);
    if (source_.files.empty()) source_.bytes = saved;
    const std::string text = decode_text_file(saved, path);
    const fs::path identity = files_.identity(path);
    if (!closed_.insert(identity).second) return;
    if (source_.files.size() == kMostFiles) {
      throw InputError(quote(source_.files.front()) + " has more than 200 includes");
    }
    if ((bytes_ += std::ssize(text)) > most_bytes_) {
      throw InputError(formatted("the file and its includes are larger than the {} allowed",
                                 format_bytes(double(most_bytes_))));
    }

    std::map<int64_t, fs::path> includes;  // by line number
    bool once = false;
    const std::vector<Token> tokens = tokenize(text);
    for (const Tokens line : split_lines(tokens)) {
      if (line.size() != 3) continue;
      const std::string_view word = line[2].text;
      once = once || (directive_of(line) == "pragma" && word == "once");
      if (directive_of(line) != "include" || word.size() < 3 || !word.starts_with('"')) continue;
      if (const auto header = files_.find(path.parent_path() / word.substr(1, word.size() - 2)))
        includes[1 + std::count(text.begin(), text.begin() + (word.data() - text.data()), '\n')] =
            *header;
    }

    const size_t file = source_.files.size();
    source_.files.push_back(path.string());
    for (SourceLine& line : Source::of("", text).lines) {
      line.file = file;
      const auto include = includes.find(line.number);
      if (include != includes.end()) {
        // What follows the name may open a comment, so it stays.
        line.text.erase(0, line.text.find('"', line.text.find('"') + 1) + 1);
        paste(include->second);
      }
      source_.lines.push_back(std::move(line));
    }
    if (!once) closed_.erase(identity);
  }

  const SourceFiles& files_;
  int64_t most_bytes_;
  int64_t bytes_ = 0;
  Source source_;
  std::set<fs::path> closed_;  // being read now, or read already and marked #pragma once
};

}  // namespace

Source read_kernel_source(const fs::path& path) {
  return read_kernel_source(path, DiskFiles(), INT64_MAX);
}

Source read_kernel_source(const fs::path& path, const SourceFiles& files, int64_t most_bytes) {
  return IncludePaster(files, most_bytes).run(path);
}

Manifest read_manifest_beside(const fs::path& kernel) {
  for (const char* ending : {".toml", ".TOML"}) {
    const fs::path path = fs::path(kernel).replace_extension(ending);
    if (path_exists(path)) return parse_manifest(read_text_file(path), path.string());
  }
  return {};
}

}  // namespace sgemm
