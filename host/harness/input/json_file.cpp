#include <zlib.h>

#include <array>
#include <memory>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"

namespace sgemm {
namespace {

// zlib passes a file that is not gzipped through as it is.
std::string read_unzipped(const std::filesystem::path& path) {
  constexpr int64_t kLargest = 1024 * kMebibyte;
  const auto cannot = [&](const std::string& reason) {
    return InputError(formatted("cannot read {}: {}", quote(path.string()), reason));
  };
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw cannot(last_system_error());
  std::string bytes;
  std::array<char, 65536> chunk{};
  for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    bytes.append(chunk.data(), count);
    if (std::ssize(bytes) > kLargest) throw cannot("the file is larger than 1 GiB when unzipped");
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw cannot(last_system_error());
  if (status != Z_OK) throw cannot("its gzip data is damaged or cut short; copy it again");
  return bytes;
}

std::string with_nulls(std::string_view text) {
  std::string result;
  size_t copied = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); i++) {
    if (in_string && text[i] == '\\') {
      i++;
    } else if (text[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[i] == 'N' || text[i] == 'I' || text[i] == '-')) {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (!text.substr(i).starts_with(word)) continue;
        result.append(text.substr(copied, i - copied)).append("null");
        copied = i + word.size();
        i = copied - 1;
      }
    }
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::string read_json_text(const std::filesystem::path& path) {
  return with_nulls(decode_text(read_unzipped(path)));
}

}  // namespace sgemm
