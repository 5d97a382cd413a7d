#include "harness/input/decode.h"

#include <iconv.h>
#include <uchardet/uchardet.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/strings.h"

namespace sgemm {

std::string guess_encoding(std::string_view bytes) {
  // uchardet knows UTF-16 only by its byte order mark. Without one, ASCII leaves a NUL in each
  // pair.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
    return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  if (is_utf8(bytes)) return "UTF-8";
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(),
                                                                       uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  return uchardet_get_charset(detector.get());
}

std::optional<std::string> recode(std::string bytes, const std::string& encoding,
                                  const std::string& wanted) {
  iconv_t converter = iconv_open(wanted.c_str(), encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(4 * bytes.size() + 4, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

std::string decode_text(std::string_view bytes) {
  auto converted = recode(std::string(bytes), guess_encoding(bytes));
  // Latin-1 takes any bytes and keeps the ASCII, which is all the code: only comments suffer.
  if (!converted) converted = recode(std::string(bytes), "ISO-8859-1");
  std::string text = converted.value_or(std::string(bytes));
  if (text.starts_with("\uFEFF")) text.erase(0, 3);

  std::string result;
  for (size_t i = 0; i < text.size(); i++) {
    if (text.compare(i, 2, "\u00A0") == 0) {
      result += ' ';  // a no-break space, as pasted from slides and web pages
      i++;
    } else if (text[i] != '\r') {
      result += text[i];
    } else if (text.compare(i, 2, "\r\n") != 0 && text.compare(i, 3, "\r\r\n") != 0) {
      result += '\n';
    }
  }
  if (result.ends_with('\x1a')) result.pop_back();  // DOS's end of file
  return result;
}

std::string read_text_file(const std::filesystem::path& path, std::string* bytes) {
  const std::string saved = read_file(path, kLargestTextBytes);
  if (bytes != nullptr) *bytes = saved;
  return decode_text_file(saved, path);
}

std::string decode_text_file(std::string_view bytes, const std::string& name) {
  std::string text = decode_text(bytes);
  if (text.find('\0') != std::string::npos)
    throw InputError(quote(name) + " is not a text file; save it as plain text");
  return text;
}

}  // namespace sgemm
