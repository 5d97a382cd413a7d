#include "harness/input/decode.h"

#include <iconv.h>
#include <uchardet/uchardet.h>

#include <memory>

#include "base/error.h"
#include "base/files.h"
#include "base/strings.h"

namespace sgemm {

namespace {

// By iconv's name for it, with the byte order, so that text can be written back as it was.
std::string detect_encoding(std::string_view bytes) {
  // uchardet knows UTF-16 only by its byte order mark. Without one, ASCII leaves a NUL in each
  // pair.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
    return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  if (is_utf8(bytes)) return "UTF-8";
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(),
                                                                       uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  const std::string name = uchardet_get_charset(detector.get());
  return name + (name != "UTF-16" && name != "UTF-32" ? "" : bytes[0] == '\xFF' ? "LE" : "BE");
}

}  // namespace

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

Decoded decode(std::string_view bytes, const std::string& given) {
  Decoded decoded{std::string(bytes), detect_encoding(bytes)};
  if (decoded.encoding == "UTF-8" && is_utf8(bytes)) return decoded;
  if (!decoded.is_unicode() && !given.empty()) decoded.encoding = given;
  decoded.is_guess = !decoded.is_unicode() && given.empty();
  if (auto text = recode(decoded.text, decoded.encoding))
    return {std::move(*text), decoded.encoding, decoded.is_guess};
  return {recode(decoded.text, kAnyBytes).value_or(decoded.text), kAnyBytes, true};
}

std::string decode_text(std::string_view bytes) {
  std::string text = decode(bytes).text;
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  if (text.ends_with('\x1a')) text.pop_back();  // DOS's end of file
  for (const char* line_end : {"\r\r\n", "\r\n", "\r"})
    text = replaced(std::move(text), line_end, "\n");
  return replaced(std::move(text), "\u00A0", " ");  // as pasted from slides and web pages
}

std::string read_text_file(const std::filesystem::path& path) {
  return decode_text_file(read_file(path, kLargestTextBytes), path);
}

std::string decode_text_file(std::string_view bytes, const std::string& name) {
  std::string text = decode_text(bytes);
  if (text.find('\0') != std::string::npos)
    throw InputError(quote(name) + " is not a text file; save it as plain text");
  return text;
}

}  // namespace sgemm
