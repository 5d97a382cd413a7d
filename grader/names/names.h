#pragma once

#include <string>
#include <string_view>
#include <vector>

// People's names, as different systems spell them.
namespace sgemm::grader {

// In Unicode's composed form, which macOS does not use. What is not UTF-8 stays as it is.
std::string composed(std::string_view text);

enum class Accents { kept, stripped };

// Its runs of letters and digits, in lower case.
std::vector<std::string> words_of(std::string_view text, Accents accents = Accents::kept);

// Those words with nothing between them.
std::string squeezed(std::string_view text, Accents accents = Accents::kept);

bool is_number(std::string_view text);

// The encoding of a few names, which is too little text to go by its statistics alone.
std::string encoding_of_names(std::string_view bytes);

}  // namespace sgemm::grader
