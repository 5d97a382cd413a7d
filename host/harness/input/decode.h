#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/arithmetic.h"

namespace sgemm {

constexpr int64_t kLargestTextBytes = 4 * kMebibyte;

// By iconv's name for it; empty if there is no telling.
std::string guess_encoding(std::string_view bytes);

// Nothing if the bytes are not of that encoding.
std::optional<std::string> recode(std::string bytes, const std::string& encoding,
                                  const std::string& wanted = "UTF-8");

// UTF-8 with \n line ends, plain spaces and no byte order mark, from text in any usual encoding.
std::string decode_text(std::string_view bytes);

// The same for a file's bytes. Throws InputError if they are not text.
std::string decode_text_file(std::string_view bytes, const std::string& name);

// Throws InputError if the file cannot be read, is not text, or is over 4 MiB.
// `bytes`, if given, gets the file as it was saved.
std::string read_text_file(const std::filesystem::path& path, std::string* bytes = nullptr);

}  // namespace sgemm
