#include "report/page.h"

#include "base/embedded.h"
#include "base/strings.h"

namespace sgemm {

PageList page_texts(const std::vector<std::string>& items) {
  PageList list;
  for (const std::string& item : items) list.emplace_back(printable(item));
  return list;
}

PageData page_table(const std::vector<std::vector<std::string>>& rows) {
  if (rows.size() < 2) return false;
  PageList body;
  for (size_t i = 1; i < rows.size(); i++)
    body.emplace_back(PageObject{{"cells", page_texts(rows[i])}});
  return PageObject{{"header", page_texts(rows[0])}, {"rows", body}};
}

std::string render_page(const std::string& path, PageObject values) {
  for (const std::string name : {"table", "head"}) {
    values[name] = kainjow::mustache::partial(
        [name] { return std::string(embedded_file("data/page_" + name + ".html")); });
  }
  return kainjow::mustache::mustache(std::string(embedded_file(path))).render(values);
}

}  // namespace sgemm
