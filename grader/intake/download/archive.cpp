#include "intake/download/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <ctime>
#include <fstream>

#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/download/file_names.h"
#include "intake/download/names.h"
#include "intake/download/rar.h"

namespace sgemm::grader {
namespace {

// libarchive gives names in the locale's encoding, and drops those that it cannot.
class Utf8Locale {
 public:
  Utf8Locale() : earlier_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(earlier_); }

 private:
  static locale_t utf8() {
    static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t earlier_;
};

// One pass through an archive.
class ArchiveReader {
 public:
  ArchiveReader(const std::filesystem::path& path, const std::string& bytes) {
    constexpr size_t kBlockBytes = 65536;
    for (const auto support : {archive_read_support_format_zip_seekable,
                               archive_read_support_format_7zip, archive_read_support_format_tar,
                               archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
      support(archive_.get());
    }
    if (is_rar(path, bytes)) {
      archive_read_support_format_rar(archive_.get());
      archive_read_support_format_rar5(archive_.get());
    }
    // Otherwise libarchive would unpack macOS's metadata files while it lists.
    archive_read_set_options(archive_.get(), "zip:!mac-ext");
    const int status = path.empty()
                           ? archive_read_open_memory(archive_.get(), bytes.data(), bytes.size())
                           : archive_read_open_filename(archive_.get(), path.c_str(), kBlockBytes);
    if (status != ARCHIVE_OK)
      throw ArchiveFault(
          "is not a zip, tar, 7z or RAR archive, or is damaged; pack it again as a zip");
  }

  // Null at the end.
  archive_entry* next() {
    const int status = archive_read_next_header(archive_.get(), &entry_);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    return entry_;
  }

  std::string fetch() {
    if (archive_entry_is_encrypted(entry_) != 0)
      throw ArchiveFault("has a password; pack it again without one");
    std::string bytes;
    std::array<char, 65536> chunk{};
    while (const ssize_t count = archive_read_data(archive_.get(), chunk.data(), chunk.size())) {
      if (count < 0) fail();
      bytes.append(chunk.data(), count);
      if (std::ssize(bytes) > archive_entry_size(entry_))
        throw ArchiveFault("is damaged: a file is longer than its listing says");
    }
    return bytes;
  }

 private:
  [[noreturn]] void fail() const {
    const char* cause = archive_error_string(archive_.get());
    throw ArchiveFault(formatted("is damaged or cut short ({})",
                                 trim(cause != nullptr ? cause : "no cause is given")));
  }

  Utf8Locale locale_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  archive_entry* entry_ = nullptr;
};

// A zip's listing is at its end. Without it, libarchive would take that of a zip inside.
bool is_cut_zip(const std::filesystem::path& path, std::string_view bytes) {
  constexpr std::string_view kMark = "PK\x03\x04";
  constexpr size_t kEndBytes = 22;  // and then a comment, whose length the last two give
  constexpr int64_t kTailBytes = 1 << 17;
  std::string ends;
  if (!path.empty()) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    const int64_t tail = std::clamp<int64_t>(file.tellg(), 0, kTailBytes);
    ends.resize(kMark.size() + tail);
    file.seekg(-tail, std::ios::end)
        .read(&ends[kMark.size()], tail)
        .seekg(0)
        .read(ends.data(), kMark.size());
    bytes = ends;
  }
  if (!bytes.starts_with(kMark)) return false;
  const size_t end = bytes.rfind("PK\x05\x06");
  if (end == std::string_view::npos || end + kEndBytes > bytes.size()) return true;
  const size_t comment =
      uint8_t(bytes[end + kEndBytes - 2]) + 256 * uint8_t(bytes[end + kEndBytes - 1]);
  return bytes.find_first_not_of({"\0\r\n", 3}, end + kEndBytes + comment) !=
         std::string_view::npos;
}

Entry::Kind kind_of(archive_entry* entry) {
  if (archive_entry_hardlink(entry) != nullptr || archive_entry_filetype(entry) == AE_IFLNK)
    return Entry::Kind::link;
  if (archive_entry_filetype(entry) == AE_IFDIR) return Entry::Kind::folder;
  return archive_entry_filetype(entry) == AE_IFREG ? Entry::Kind::file : Entry::Kind::special;
}

void tidy_path(Entry& entry) {
  const std::string path = replaced(composed(entry.path), "\\", "/");
  std::vector<std::string> parts = split(path, '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  const bool absolute = !parts.empty() && (path.starts_with('/') || path.substr(1, 2) == ":/");
  if (path.ends_with('/')) entry.kind = Entry::Kind::folder;
  if (absolute || std::ranges::count(parts, "..") > 0) entry.kind = Entry::Kind::escape;
  entry.path = absolute ? path : join(parts, "/");
}

la_ssize_t append_to_string(archive* /*writer*/, void* text, const void* bytes, size_t size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  return la_ssize_t(size);
}

}  // namespace

// Old zips do not record the encoding of their names, so it is guessed from all of them together.
void decode_paths(std::span<Entry> entries, const std::string& names_encoding) {
  std::string legacy;
  for (const Entry& entry : entries) legacy += is_utf8(entry.path) ? "" : "/" + entry.path + "\n";
  if (legacy.empty()) return;
  const Decoded all = decode(legacy, names_encoding);
  for (Entry& entry : entries) {
    if (is_utf8(entry.path)) continue;
    entry.path = recode(entry.path, all.encoding).value_or(entry.path);
    if (all.is_guess) entry.guessed_encoding = all.encoding;
  }
}

std::vector<Entry> Archive::list(const std::string& names_encoding,
                                 const std::function<void(int64_t)>& admit) const {
  constexpr size_t kLongestPath = 4096;
  std::vector<Entry> entries;
  if (is_cut_zip(path_, bytes_))
    throw ArchiveFault("is damaged or cut short; download or pack it again");
  require_readable_rar(path_, bytes_);
  ArchiveReader pass(path_, bytes_);
  while (archive_entry* entry = pass.next()) {
    const char* path = archive_entry_pathname(entry);
    if (path == nullptr || std::string_view(path).size() > kLongestPath)
      throw ArchiveFault(
          "holds a file whose name is unreadable or longer than 4096 bytes; rename that file");
    if (archive_entry_size(entry) < 0) throw ArchiveFault("is damaged: a file has no size");
    admit(archive_entry_size(entry));
    entries.push_back({path,
                       kind_of(entry),
                       archive_entry_size(entry),
                       archive_entry_mtime(entry),
                       {},
                       entries.size()});
  }
  decode_paths(entries, names_encoding);
  for (Entry& entry : entries) tidy_path(entry);
  std::erase_if(entries, [](const Entry& entry) {
    return entry.path.empty() || (entry.kind != Entry::Kind::escape && is_junk(entry.path));
  });
  return entries;
}

void Archive::read(const std::map<size_t, std::function<void(const Fetch&)>>& readers) const {
  if (readers.empty()) return;
  ArchiveReader pass(path_, bytes_);
  for (size_t index = 0; index <= readers.rbegin()->first; index++) {
    if (pass.next() == nullptr) throw ArchiveFault("changed while it was read");
    if (const auto reader = readers.find(index); reader != readers.end())
      reader->second([&] { return pass.fetch(); });
  }
}

std::string make_zip(const std::vector<Packed>& files) {
  const Utf8Locale locale;
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(),
                                                                    archive_write_free);
  const auto must = [&](bool done) {
    if (!done) throw MachineError("cannot make the zip");
  };
  must(archive_write_set_format_zip(zip.get()) == ARCHIVE_OK);
  archive_write_set_bytes_in_last_block(zip.get(), 1);
  must(archive_write_open(zip.get(), &bytes, nullptr, append_to_string, nullptr) == ARCHIVE_OK);
  for (const Packed& file : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), file.path.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (file.executable ? 0755 : 0644));
    archive_entry_set_size(entry.get(), std::ssize(file.bytes));
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    must(archive_write_header(zip.get(), entry.get()) == ARCHIVE_OK &&
         archive_write_data(zip.get(), file.bytes.data(), file.bytes.size()) ==
             std::ssize(file.bytes));
  }
  must(archive_write_close(zip.get()) == ARCHIVE_OK);
  return bytes;
}

}  // namespace sgemm::grader
