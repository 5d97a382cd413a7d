#include "intake/download/rar.h"

#include <cstdint>
#include <fstream>

#include "intake/download/archive.h"

namespace sgemm::grader {
namespace {

constexpr std::string_view kRar4Mark{"Rar!\x1a\x07\x00", 7};
constexpr std::string_view kRar5Mark{"Rar!\x1a\x07\x01\x00", 8};

[[noreturn]] void refuse_cut_rar() {
  throw ArchiveFault("is damaged or cut short; download or pack it again");
}

void refuse_password_if(bool has_one) {
  if (has_one) throw ArchiveFault("has a password; pack it again without one");
}

void refuse_volume_if(bool is_one) {
  if (is_one)
    throw ArchiveFault(
        "is one volume of a RAR archive in several parts; pack it again as one file");
}

// Reads the numbers of the headers, and passes over the rest.
class RarCursor {
 public:
  RarCursor(const std::filesystem::path& path, std::string_view bytes)
      : bytes_(bytes), size_(bytes.size()) {
    if (path.empty()) return;
    file_.open(path, std::ios::binary | std::ios::ate);
    size_ = file_ ? uint64_t(file_.tellg()) : 0;
    file_.seekg(0);
  }

  uint64_t place() const { return place_; }
  bool at_end() const { return place_ == size_; }

  // To `distance` bytes past an earlier place.
  void move_to(uint64_t from, uint64_t distance) {
    if (distance > size_ - from) refuse_cut_rar();
    place_ = from + distance;
    if (file_.is_open()) file_.seekg(std::streamoff(place_));
  }

  bool takes_mark(std::string_view mark) {
    move_to(0, 0);
    for (const char expected : mark) {
      if (at_end() || byte() != uint8_t(expected)) return false;
    }
    return true;
  }

  // Its lowest byte comes first.
  uint64_t fixed(int count) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++) value |= byte() << (8 * i);
    return value;
  }

  // Seven bits a byte, for as long as the eighth is set.
  uint64_t variable() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next < 0x80) return value;
    }
    refuse_cut_rar();
  }

 private:
  uint64_t byte() {
    if (at_end()) refuse_cut_rar();
    place_++;
    return uint8_t(file_.is_open() ? file_.get() : bytes_[place_ - 1]);
  }

  std::ifstream file_;
  std::string_view bytes_;
  uint64_t size_;
  uint64_t place_ = 0;
};

// The block that ends the archive is optional.
void check_rar4(RarCursor& rar) {
  enum : uint8_t { kMain = 0x73, kFile = 0x74, kEnd = 0x7b };
  constexpr uint64_t kVolume = 0x1;
  constexpr uint64_t kHiddenHeaders = 0x80;
  constexpr uint64_t kPassword = 0x4;
  constexpr uint64_t kSolid = 0x10;
  constexpr uint64_t kLarge = 0x100;
  constexpr uint64_t kHasData = 0x8000;
  do {
    const uint64_t start = rar.place();
    rar.fixed(2);  // its checksum
    const uint64_t type = rar.fixed(1);
    const uint64_t flags = rar.fixed(2);
    const uint64_t header_bytes = rar.fixed(2);
    const auto is = [&](uint64_t kind, uint64_t flag) {
      return type == kind && (flags & flag) != 0;
    };
    if (type == kEnd) return;
    refuse_volume_if(is(kMain, kVolume));
    refuse_password_if(is(kMain, kHiddenHeaders) || is(kFile, kPassword));
    if (is(kFile, kSolid))
      throw ArchiveFault(
          "is a solid RAR 4 archive, which sgemm cannot read; pack it again as a zip or RAR 5");
    uint64_t data_bytes = type == kFile || (flags & kHasData) != 0 ? rar.fixed(4) : 0;
    if (is(kFile, kLarge)) {
      rar.move_to(start, 32);
      data_bytes |= rar.fixed(4) << 32;
    }
    if (header_bytes < rar.place() - start) refuse_cut_rar();
    rar.move_to(start, header_bytes);
    rar.move_to(rar.place(), data_bytes);
  } while (!rar.at_end());
}

void check_rar5(RarCursor& rar) {
  enum : uint8_t { kMain = 1, kFile = 2, kEncryption = 4, kEnd = 5 };
  constexpr uint64_t kHasExtras = 0x1;
  constexpr uint64_t kHasData = 0x2;
  constexpr uint64_t kVolume = 0x1;
  constexpr uint64_t kPasswordExtra = 1;
  for (;;) {
    rar.fixed(4);  // its checksum
    const uint64_t header_bytes = rar.variable();
    const uint64_t start = rar.place();
    const uint64_t type = rar.variable();
    const uint64_t flags = rar.variable();
    const uint64_t extra_bytes = (flags & kHasExtras) != 0 ? rar.variable() : 0;
    const uint64_t data_bytes = (flags & kHasData) != 0 ? rar.variable() : 0;
    if (type == kEnd) return;
    refuse_password_if(type == kEncryption);
    refuse_volume_if(type == kMain && (rar.variable() & kVolume) != 0);
    if (extra_bytes > header_bytes || header_bytes - extra_bytes < rar.place() - start)
      refuse_cut_rar();
    rar.move_to(start, header_bytes - extra_bytes);
    while (type == kFile && rar.place() - start < header_bytes) {
      const uint64_t record_bytes = rar.variable();
      const uint64_t record = rar.place();
      refuse_password_if(rar.variable() == kPasswordExtra);
      rar.move_to(record, record_bytes);
    }
    rar.move_to(start, header_bytes);
    rar.move_to(rar.place(), data_bytes);
  }
}

}  // namespace

bool is_rar(const std::filesystem::path& path, std::string_view bytes) {
  RarCursor rar(path, bytes);
  return rar.takes_mark(kRar4Mark) || rar.takes_mark(kRar5Mark);
}

void require_readable_rar(const std::filesystem::path& path, std::string_view bytes) {
  RarCursor rar(path, bytes);
  if (rar.takes_mark(kRar4Mark)) {
    check_rar4(rar);
  } else if (rar.takes_mark(kRar5Mark)) {
    check_rar5(rar);
  }
}

}  // namespace sgemm::grader
