#include "intake/roster/sheet.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

// Without what a spreadsheet puts round text, and what comes of pasting.
std::string plain_cell(const std::string& cell) {
  std::string text(trim(replaced(replaced(composed(cell), "\u00A0", " "), "\u200B", "")));
  if (text.starts_with("=\"") && text.ends_with('"') && text.size() > 2)
    return text.substr(2, text.size() - 3);
  return text == "\x1a" ? "" : text;
}

std::vector<CsvRow> filled_rows(std::string_view text, char separator) {
  std::vector<CsvRow> rows = split_csv(text, separator);
  for (CsvRow& row : rows) std::ranges::transform(row.cells, row.cells.begin(), plain_cell);
  std::erase_if(rows, [](const CsvRow& row) {
    return join(row.cells, "").empty() || row.cells[0].starts_with("# ") ||
           row.cells[0].starts_with("```") || (row.line == 1 && row.cells[0].starts_with("sep="));
  });
  return rows;
}

}  // namespace

Sheet::Sheet(const std::filesystem::path& path, const std::string& names_encoding,
             const IsHeader& is_header, std::string_view needs)
    : name_(path) {
  constexpr size_t kMostTitleRows = 20;
  decode(read_file(path, 32 * kMebibyte), names_encoding);
  std::vector<CsvRow> best;
  // A tab comes first, so that a single column is not split at the commas in its names.
  for (const char separator : {'\t', ',', ';', '|'}) {
    const std::vector<CsvRow> rows = filled_rows(text_, separator);
    for (size_t i = 0; i < std::min(rows.size(), kMostTitleRows); i++) {
      if (!is_header(std::span(rows).subspan(i)) ||
          (!best.empty() && rows[i].cells.size() <= best[0].cells.size()))
        continue;
      best.assign(rows.begin() + int64_t(i), rows.end());
      separator_ = separator;
      if (best[0].cells.size() > 1) break;  // a lone word may yet be a title
    }
  }
  if (best.empty()) throw InputError(formatted("{} has no header row; it needs {}", name_, needs));
  keep_rows(best);
}

void Sheet::decode(const std::string& bytes, const std::string& names_encoding) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError(name_ + " is a workbook or an archive; save the sheet as CSV");
  encoding_ = encoding_of_table(bytes, names_encoding);
  const auto text = recode(bytes, encoding_);
  if (!text || contains(*text, {"\0", 1}) || recode(*text, "UTF-8", encoding_) != bytes)
    throw InputError(name_ + " is not text in an encoding that can be told; save it as CSV UTF-8");
  mark_ = text->starts_with("\uFEFF") ? "\uFEFF" : "";
  text_ = text->substr(mark_.size());
}

void Sheet::keep_rows(std::span<const CsvRow> rows) {
  header_ = rows.front();
  for (const CsvRow& row : rows) {
    if (row.unclosed_quote) throw mistake(row, "a quotation mark is never closed");
    for (size_t i = header_.cells.size(); i < row.cells.size(); i++) {
      if (!row.cells[i].empty())
        throw mistake(row, formatted("the row has more cells than the header; put quotation marks "
                                     "round text that has {} in it",
                                     quote({&separator_, 1})));
    }
    if (row.cells != header_.cells) rows_.push_back(row);
  }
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

InputError Sheet::mistake(const CsvRow& row, const std::string& cause) const {
  return InputError{formatted("{}:{}: {}", name_, row.line, cause)};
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
