#include "intake/roster/sheet.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

// A few names are too little text to guess an encoding from, and a misread name would go unseen.
Decoded read_sheet(const std::string& name, const std::string& encoding) {
  const std::string bytes = read_file(name, 32 * kMebibyte);
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError(name + " is a workbook or an archive; save the sheet as CSV");
  Decoded saved = decode(bytes, encoding);
  if (contains(saved.text, {"\0", 1}))
    throw InputError(name + " is not a text file; save it as CSV UTF-8");
  if (!saved.is_guess && recode(saved.text, "UTF-8", saved.encoding) == bytes) return saved;
  const std::vector<std::string> lines = split(bytes, '\n');
  const auto line = std::find_if_not(lines.begin(), lines.end() - 1, is_utf8);
  throw InputError(formatted(
      "{}:{}: {} is not in {}, so names could be misread; save the table as CSV UTF-8, or give "
      "--table-encoding with its encoding, such as CP1252 (Windows in western Europe and the "
      "Americas), MACINTOSH, CP949 or GBK",
      name, 1 + (line - lines.begin()), quote(trim(*line)),
      encoding.empty() ? "Unicode" : encoding));
}

size_t mark_bytes(const Decoded& saved) { return saved.text.starts_with("\uFEFF") ? 3 : 0; }

}  // namespace

Sheet::Sheet(const std::filesystem::path& path, const std::string& encoding, const CsvKind& kind)
    : Sheet(read_sheet(path, encoding), path, kind) {}

Sheet::Sheet(const Decoded& saved, const std::string& name, const CsvKind& kind)
    : CsvTable(name, saved.text.substr(mark_bytes(saved)), kind),
      encoding_(saved.encoding),
      mark_(saved.text, 0, mark_bytes(saved)),
      text_(saved.text, mark_bytes(saved)) {
  std::ranges::transform(header_.cells, header_.cells.begin(), composed);
  for (CsvRow& row : rows_) std::ranges::transform(row.cells, row.cells.begin(), composed);
}

std::optional<size_t> Sheet::column(std::initializer_list<std::string_view> names) const {
  const auto found = find_column(header_, names);
  if (!found) return found;
  CsvRow others = header_;
  const std::string name = std::exchange(others.cells[*found], "");
  if (find_column(others, {squeezed(name, Accents::stripped)}))
    throw mistake(header_, formatted("two columns are named {}; remove one", quote(name)));
  return found;
}

// With its quotation marks; empty past the row's end.
std::string_view Sheet::saved_cell(const CsvRow& row, size_t column) const {
  if (column >= row.cells.size()) return {};
  return std::string_view(text_).substr(row.starts[column],
                                        row.starts[column + 1] - 1 - row.starts[column]);
}

std::string Sheet::saved_value(const CsvRow& row, size_t column, const std::string& value) const {
  const bool quoted =
      value.find(separator_) != std::string::npos || saved_cell(row, column).starts_with('"');
  return quoted ? '"' + value + '"' : value;
}

std::string Sheet::with_cells(size_t column, const std::map<size_t, std::string>& by_row) const {
  std::string text = mark_;
  size_t copied = 0;
  for (const auto& [index, value] : by_row) {
    const CsvRow& row = rows_.at(index);
    // A spreadsheet may leave out a row's last empty cells.
    const size_t absent = column < row.cells.size() ? 0 : column + 1 - row.cells.size();
    const size_t end = row.starts[std::min(column + 1, row.cells.size())] - 1;
    const size_t start = absent > 0 ? end : row.starts[column];
    text.append(text_, copied, start - copied)
        .append(absent, separator_)
        .append(saved_value(row, column, value));
    copied = end;
  }
  return recode(text.append(text_, copied), "UTF-8", encoding_).value();
}

std::string Sheet::extract(const std::set<size_t>& rows, const std::set<size_t>& columns,
                           size_t column, const std::map<size_t, std::string>& by_row) const {
  const std::string line_end =
      text_.compare(header_.starts.back() - 1, 2, "\r\n") == 0 ? "\r\n" : "\n";
  const auto line = [&](const CsvRow& row, const std::string* value) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const size_t i : columns)
      cells.emplace_back(i == column && value != nullptr ? saved_value(row, i, *value)
                                                         : std::string(saved_cell(row, i)));
    return join(cells, {&separator_, 1}) + line_end;
  };
  std::string text = mark_ + line(header_, nullptr);
  for (const size_t row : rows)
    text += line(rows_.at(row), by_row.contains(row) ? &by_row.at(row) : nullptr);
  return recode(text, "UTF-8", encoding_).value();
}

std::optional<size_t> find_column(const CsvRow& header,
                                  std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (size_t i = 0; i < header.cells.size(); i++) {
      if (squeezed(header.cells[i], Accents::stripped) == name) return i;
    }
  }
  return std::nullopt;
}

std::optional<double> parse_points(std::string_view cell) {
  if (cell.starts_with('+') || cell.starts_with('\'')) cell.remove_prefix(1);
  std::string number = replaced(std::string(cell), "−", "-");
  // Where there are both marks, the first parts the thousands.
  if (contains(number, ",") && contains(number, "."))
    number = replaced(number, std::string(1, number[number.find_first_of(",.")]), "");
  const auto value = parse_real(replaced(number, ",", "."));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace sgemm::grader
