#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/arithmetic.h"

namespace sgemm {

constexpr int64_t kLargestTextBytes = 4 * kMebibyte;

// Latin-1 has a character for every byte, and keeps the ASCII.
constexpr const char* kAnyBytes = "ISO-8859-1";

struct Decoded {
  std::string text;       // in UTF-8, with any byte order mark and line ends as they were
  std::string encoding;   // by iconv's name for it
  bool is_guess = false;  // right for ASCII, such as code, but not to be trusted with a name

  bool is_unicode() const { return encoding.starts_with("UTF-"); }
};

// The one place where bytes become text. `given` is the encoding of what is not Unicode; without
// it, uchardet guesses. Bytes that are not of their encoding are taken as kAnyBytes, by a guess.
Decoded decode(std::string_view bytes, const std::string& given = "");

// Nothing if the bytes are not of that encoding.
std::optional<std::string> recode(std::string bytes, const std::string& encoding,
                                  const std::string& wanted = "UTF-8");

// UTF-8 with \n line ends, plain spaces and no byte order mark, from text in any usual encoding.
std::string decode_text(std::string_view bytes);

// The same for a file's bytes. Throws InputError if they are not text.
std::string decode_text_file(std::string_view bytes, const std::string& name);

// Throws InputError if the file cannot be read, is not text, or is over 4 MiB.
std::string read_text_file(const std::filesystem::path& path);

// The text of another tool's JSON file, which may be gzipped and in any usual encoding. The NaN and
// Infinity that Python writes, and JSON lacks, become null. Throws InputError past 1 GiB.
std::string read_json_text(const std::filesystem::path& path);

}  // namespace sgemm
