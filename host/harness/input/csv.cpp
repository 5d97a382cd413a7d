#include "harness/input/csv.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// Without what a spreadsheet puts round text, and what comes of pasting.
std::string plain_cell(const std::string& cell) {
  std::string text(trim(replaced(replaced(cell, "\u00A0", " "), "\u200B", "")));
  if (text.starts_with("=\"") && text.ends_with('"') && text.size() > 2)
    return text.substr(2, text.size() - 3);
  return text == "\x1a" ? "" : text;
}

std::vector<CsvRow> filled_rows(std::string_view text, char separator, const CsvKind& kind) {
  std::vector<CsvRow> rows = split_csv(text, separator);
  for (CsvRow& row : rows) std::ranges::transform(row.cells, row.cells.begin(), plain_cell);
  std::erase_if(rows, [&](const CsvRow& row) {
    return join(row.cells, "").empty() || kind.is_comment(row) || row.cells[0].starts_with("```") ||
           (row.line == 1 && row.cells[0].starts_with("sep="));
  });
  return rows;
}

}  // namespace

std::vector<CsvRow> split_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows = {{1, {""}, {0}}};
  int64_t line = 1;
  for (size_t i = 0; i < text.size(); i++) {
    const char c = text[i];
    CsvRow& row = rows.back();
    std::string& cell = row.cells.back();
    bool& quoted = row.unclosed_quote;
    const bool has_partner = text.substr(i, 2) == "\r\n";
    if (c == '\n' || (c == '\r' && !has_partner)) line++;
    if (c == '"' && quoted && text.substr(i, 2) == "\"\"") {
      cell += text[++i];
    } else if (c == '"' && (quoted || trim(cell).empty())) {
      quoted = !quoted;
    } else if ((c == '\n' || c == '\r') && !quoted) {
      row.starts.push_back(i + 1);
      if (has_partner) i++, line++;
      rows.push_back({line, {""}, {i + 1}});
    } else if (c != separator || quoted) {
      cell += c;
    } else if (separator != ' ' || !cell.empty()) {
      row.cells.emplace_back();
      row.starts.push_back(i + 1);
    }
  }
  rows.back().starts.push_back(text.size() + 1);
  return rows;
}

CsvTable::CsvTable(std::string name, std::string_view text, const CsvKind& kind)
    : name_(std::move(name)) {
  constexpr size_t kMostTitleRows = 20;
  // A tab comes first, so that a single column is not split at the commas in its names.
  for (const char separator : {'\t', ',', ';', '|', ' '}) {
    if (separator == ' ' && (!kind.may_have_spaces || !rows_.empty())) break;
    const std::vector<CsvRow> rows = filled_rows(text, separator, kind);
    for (size_t i = 0; i < std::min(rows.size(), kMostTitleRows); i++) {
      if (rows[i].cells.size() <= header_.cells.size() ||
          !kind.is_header(std::span(rows).subspan(i)))
        continue;
      header_ = rows[i];
      rows_.assign(rows.begin() + int64_t(i), rows.end());
      separator_ = separator;
      if (header_.cells.size() > 1) break;  // a lone word may yet be a title
    }
  }
  if (rows_.empty())
    throw InputError(formatted("{} has no header row; it needs {}", name_, kind.needs));
  for (const CsvRow& row : rows_) {
    if (row.unclosed_quote) throw mistake(row, "a quotation mark is never closed");
    for (size_t i = header_.cells.size(); i < row.cells.size(); i++) {
      if (!row.cells[i].empty())
        throw mistake(row, formatted("the row has more cells than the header; put quotation marks "
                                     "round text that has {} in it",
                                     quote({&separator_, 1})));
    }
  }
  std::erase_if(rows_, [&](const CsvRow& row) { return row.cells == header_.cells; });
}

std::string_view without_zero_fraction(std::string_view number) {
  for (const std::string_view fraction : {".0", ".00", ",0", ",00"}) {
    if (number.ends_with(fraction)) return number.substr(0, number.size() - fraction.size());
  }
  return number;
}

}  // namespace sgemm
