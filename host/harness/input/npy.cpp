#include "harness/input/npy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';

// The header is a Python dictionary. This gives what follows a key's colon.
std::string_view value_after(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', std::min(header.find(key), header.size()));
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

std::string read_header(std::ifstream& file) {
  std::string start(kMagic.size() + 2, '\0');
  file.read(start.data(), std::ssize(start));
  if (start.starts_with("PK"))
    throw InputError("it is an .npz archive; save one array with numpy.save");
  if (!file || !start.starts_with(kMagic))
    throw InputError("it is not an .npy file; save it with numpy.save");
  const int length_bytes = start[kMagic.size()] == 1 ? 2 : 4;
  int64_t length = 0;
  for (int i = 0; i < length_bytes; i++) length |= int64_t{file.get() & 0xFF} << (8 * i);
  std::string header(std::min<int64_t>(length, 65536), '\0');
  if (!file.read(header.data(), std::ssize(header)) || std::ssize(header) != length) {
    throw InputError("its header is damaged; save it again");
  }
  return header;
}

std::vector<int64_t> read_sizes(std::string_view header) {
  const std::string_view tuple = value_after(header, "shape");
  std::vector<int64_t> sizes;
  if (!tuple.starts_with('(')) throw InputError("its header is damaged; save it again");
  for (const std::string& size : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
    if (!trim(size).empty()) sizes.push_back(parse_size(trim(size), "each dimension"));
  }
  if (sizes.size() != 2 && sizes.size() != 3) {
    throw InputError(
        formatted("a matrix has 2 dimensions and a batch has 3, but this array has {}; reshape it",
                  sizes.size()));
  }
  return sizes;
}

template <class Number>
Number from_bytes(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

NpyFile::NpyFile(std::filesystem::path path) : path_(std::move(path)) {
  at_place("cannot read " + quote(path_.string()), [&] {
    std::ifstream file(path_, std::ios::binary);
    if (!file) throw InputError(last_system_error());
    const std::string header = read_header(file);
    data_offset_ = file.tellg();

    const std::string_view type = value_after(header, "descr").substr(0, 5);
    const std::string_view kind = type.size() == 5 ? type.substr(2, 2) : "";
    if (kind != "f4" && kind != "f8") {
      throw InputError(
          "it holds neither float32 nor float64; convert it with astype(numpy.float32)");
    }
    item_bytes_ = kind == "f4" ? 4 : 8;
    swapped_ = (type[1] == '<' || type[1] == '>') && type[1] != kNativeOrder;
    fortran_order_ = value_after(header, "fortran_order").starts_with("True");

    const std::vector<int64_t> sizes = read_sizes(header);
    batch_ = sizes.size() == 3 ? sizes[0] : 1;
    rows_ = sizes[sizes.size() - 2];
    columns_ = sizes.back();
    const auto held = double(int64_t(file.seekg(0, std::ios::end).tellg()) - data_offset_);
    if (held < double(batch_) * double(rows_) * double(columns_) * double(item_bytes_)) {
      throw InputError("it is shorter than its header says; save or copy it again");
    }
  });
}

void NpyFile::read(std::span<float> values, bool transposed) const {
  std::ifstream file(path_, std::ios::binary);
  file.seekg(data_offset_);
  constexpr int64_t kChunk = 65536;
  std::vector<char> bytes(kChunk * item_bytes_);
  for (int64_t first = 0; first < std::ssize(values); first += kChunk) {
    const int64_t count = std::min(kChunk, std::ssize(values) - first);
    if (!file.read(bytes.data(), count * item_bytes_)) {
      throw InputError(formatted("cannot read {}: the file changed while sgemm was using it",
                                 quote(path_.string())));
    }
    for (int64_t i = 0; i < count; i++) {
      char* item = &bytes[i * item_bytes_];
      if (swapped_) std::reverse(item, item + item_bytes_);
      const float value =
          item_bytes_ == 4 ? from_bytes<float>(item) : float(from_bytes<double>(item));
      const int64_t at = first + i;
      const int64_t index =
          fortran_order_
              ? (at % batch_ * rows_ + at / batch_ % rows_) * columns_ + at / batch_ / rows_
              : at;
      if (!std::isfinite(value)) {
        throw InputError(
            formatted("{} has {} as a float32 at row {}, column {}; results can be checked only on "
                      "finite inputs",
                      quote(path_.string()), value, index / columns_ % rows_, index % columns_));
      }
      const int64_t within = index % (rows_ * columns_);
      values[transposed ? index - within + within % columns_ * rows_ + within / columns_ : index] =
          value;
    }
  }
}

void write_npy(const std::filesystem::path& path, const Shape& shape, std::span<const float> c) {
  const std::string batch = shape.batch == 1 ? "" : formatted("{}, ", shape.batch);
  // Padded so that the data starts at byte 128.
  constexpr int kHeaderBytes = 118;
  const std::string dictionary =
      formatted("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({}{}, {}), }}", kNativeOrder,
                batch, shape.m, shape.n);
  const std::string version_and_length = {1, 0, kHeaderBytes, 0};
  write_file(path, {kMagic,
                    version_and_length,
                    formatted("{:<{}}\n", dictionary, kHeaderBytes - 1),
                    {reinterpret_cast<const char*>(c.data()), c.size_bytes()}});
}

}  // namespace sgemm
