#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sgemm {

// UTF-8 with \n line ends, plain spaces and no byte order mark, from text in any usual encoding.
std::string decode_text(std::string_view bytes);

// Throws InputError if the file cannot be read, is not text, or is over 4 MiB.
// `bytes`, if given, gets the file as it was saved.
std::string read_text_file(const std::filesystem::path& path, std::string* bytes = nullptr);

}  // namespace sgemm
