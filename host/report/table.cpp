#include "report/table.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// The columns that text takes on a terminal. fmt knows, and shows it by how much it pads.
size_t display_width(const std::string& text) {
  const size_t ample = 2 * text.size();
  return ample - (formatted("{:<{}}", text, ample).size() - text.size());
}

}  // namespace

std::string format_table(std::vector<std::vector<std::string>> rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); i++) {
      row[i] = one_line(row[i]);
      widths[i] = std::max(widths[i], display_width(row[i]));
    }
  }
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); i++) {
      const std::string padding(widths[i] - display_width(row[i]), ' ');
      line.append(i < text_columns ? row[i] + padding : padding + row[i]).append("  ");
    }
    table.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return table;
}

std::vector<std::vector<std::string>> without_empty_columns(
    std::vector<std::vector<std::string>> rows) {
  for (int64_t column = std::ssize(rows.at(0)) - 1; column >= 0; column--) {
    if (std::any_of(rows.begin() + 1, rows.end(),
                    [&](const auto& row) { return !row[column].empty(); }))
      continue;
    for (std::vector<std::string>& row : rows) row.erase(row.begin() + column);
  }
  return rows;
}

std::string figure(std::optional<double> value, int digits, std::string_view unit) {
  if (!value) return "-";
  const int whole_digits = *value > 0 ? int(std::floor(std::log10(*value))) + 1 : 1;
  return formatted("{:.{}f}{}", *value, std::max(0, digits - whole_digits), unit);
}

std::string percentage(std::optional<double> share, int decimals) {
  return share ? formatted("{:.{}f}%", 100 * *share, decimals) : "-";
}

std::string remark(const std::string& label, const std::string& text) {
  if (text.empty()) return "";
  return formatted("{}: {}\n", one_line(label), join(split(printable(trim(text)), '\n'), "\n    "));
}

}  // namespace sgemm
