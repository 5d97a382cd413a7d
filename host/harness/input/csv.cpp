#include "harness/input/csv.h"

#include "base/strings.h"

namespace sgemm {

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
  for (CsvRow& row : rows) {
    for (std::string& cell : row.cells) cell = std::string(trim(cell));
  }
  return rows;
}

std::string_view without_zero_fraction(std::string_view number) {
  for (const std::string_view fraction : {".0", ".00", ",0", ",00"}) {
    if (number.ends_with(fraction)) return number.substr(0, number.size() - fraction.size());
  }
  return number;
}

}  // namespace sgemm
