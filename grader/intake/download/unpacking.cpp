#include "intake/download/unpacking.h"

#include <algorithm>
#include <deque>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"

namespace sgemm::grader {
namespace {

// For each submission. docs/intake.md states them.
constexpr int kDeepestArchive = 3;
constexpr int64_t kMostEntries = 10'000;
constexpr int64_t kLargestArchiveBytes = 64 * kMebibyte;
constexpr int64_t kMostUnpackedBytes = 256 * kMebibyte;
constexpr int64_t kMostSourceBytes = 16 * kMebibyte;

using Readers = std::map<size_t, std::function<void(const Archive::Fetch&)>>;

void require_harmless(const Entry& entry) {
  const char* flaw = entry.kind == Entry::Kind::escape    ? "a path that leads out of it"
                     : entry.kind == Entry::Kind::link    ? "a link"
                     : entry.kind == Entry::Kind::special ? "a pipe or a device"
                                                          : nullptr;
  if (flaw != nullptr)
    throw ArchiveFault(
        formatted("holds {}, {}; pack only ordinary files", flaw, quote(entry.path)));
}

bool is_packed(const Entry& entry) {
  return entry.kind == Entry::Kind::file && FileName(entry.path).is_archive();
}

class Unpacker {
 public:
  Unpacker(Submission& submission, const std::string& names_encoding)
      : submission_(submission), names_encoding_(names_encoding) {}

  // Does what needs nothing from the class's archive, and adds readers for the rest.
  void begin(Readers& readers) {
    const std::vector<SubmittedFile> files = std::exchange(submission_.files, {});
    const bool is_harmless = attempt("the submission", [&] {
      for (const SubmittedFile& file : files) {
        if (file.entry.on_disk.empty()) require_harmless(file.entry);
      }
    });
    if (!is_harmless) return;
    for (const SubmittedFile& file : files) {
      const std::filesystem::path& on_disk = file.entry.on_disk;
      if (on_disk.empty() && is_wanted(file.entry)) {
        readers[file.entry.index] = [this, file](const Archive::Fetch& fetch) {
          take_whole(file, fetch);
        };
      } else if (!is_packed(file.entry)) {
        submission_.files.push_back(file);
      } else if (access(on_disk.c_str(), R_OK) != 0) {
        submission_.unreadable =
            formatted("cannot read {}: {}", file.entry.path, last_system_error());
      } else {
        take_whole(file, [&] { return read_file(on_disk, kLargestArchiveBytes); });
      }
    }
  }

 private:
  static bool is_wanted(const Entry& entry) {
    return is_packed(entry) ||
           (FileName(entry.path).is_source() && entry.size <= kLargestTextBytes);
  }

  bool attempt(const std::string& name, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const InputError& fault) {
      submission_.refusals.push_back(formatted("{} {}", one_line(name), fault.what()));
      return false;
    }
  }

  // If any part of an archive is refused, none of its files are kept.
  void take_whole(const SubmittedFile& file, const Archive::Fetch& fetch) {
    const size_t before = submission_.files.size();
    if (!attempt(file.entry.path, [&] { take(file, fetch, 1); })) submission_.files.resize(before);
  }

  void take(SubmittedFile file, const Archive::Fetch& fetch, int depth) {
    if (is_packed(file.entry)) return open(file, fetch, depth);
    if ((source_bytes_ += file.entry.size) > kMostSourceBytes)
      throw ArchiveFault(
          "brings the source code to over 16 MiB; leave out what the kernel does not need");
    file.bytes = fetch();
    submission_.files.push_back(std::move(file));
  }

  void admit(int64_t size) {
    if (++entries_ > kMostEntries)
      throw ArchiveFault("brings the submission to over 10,000 files; pack only the source code");
    if ((unpacked_bytes_ += std::min(size, kMostUnpackedBytes + 1)) > kMostUnpackedBytes)
      throw ArchiveFault("unpacks to over 256 MiB; pack only the source code");
  }

  void open(const SubmittedFile& packed, const Archive::Fetch& fetch, int depth) {
    if (depth > kDeepestArchive)
      throw ArchiveFault(
          "has archives within archives more than 3 deep; pack the files themselves");
    if (packed.entry.size > kLargestArchiveBytes)
      throw ArchiveFault("is, or holds, an archive of over 64 MiB; pack only the source code");
    const Archive archive = Archive::of_bytes(fetch());
    Readers readers;
    for (const Entry& entry :
         archive.list(names_encoding_, [this](int64_t size) { admit(size); })) {
      if (entry.kind == Entry::Kind::folder) continue;
      require_harmless(entry);
      SubmittedFile file{.entry = entry, .upload = packed.upload, .late = packed.late};
      file.entry.path.insert(0, packed.entry.path + "/");
      if (is_wanted(entry)) {
        readers[entry.index] = [this, file, depth](const Archive::Fetch& inner) {
          take(file, inner, depth + 1);
        };
      } else {
        submission_.files.push_back(file);
      }
    }
    archive.read(readers);
  }

  Submission& submission_;
  const std::string& names_encoding_;
  int64_t entries_ = 0;
  int64_t unpacked_bytes_ = 0;
  int64_t source_bytes_ = 0;
};

}  // namespace

void unpack(std::vector<Submission>& submissions, const Archive* download,
            const std::string& names_encoding) {
  Readers readers;
  std::deque<Unpacker> unpackers;
  for (Submission& submission : submissions)
    unpackers.emplace_back(submission, names_encoding).begin(readers);
  if (download != nullptr) download->read(readers);
}

}  // namespace sgemm::grader
