// Follows the offsets of work-groups and loops through a kernel's sums.

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "harness/source/suspects.h"

namespace sgemm {
namespace {

// How often each offset counts. One that is multiplied by a size moves down a matrix and not along
// it, so it has a name of its own.
using Offsets = std::map<std::string, int>;

bool is_doubled(const Offsets& offsets) {
  return std::ranges::any_of(offsets, [](const auto& offset) { return offset.second > 1; });
}

void take_largest(Offsets& offsets, const Offsets& others) {
  for (const auto& [name, count] : others) offsets[name] = std::max(offsets[name], count);
}

void add_offsets(Offsets& offsets, const Offsets& others) {
  for (const auto& [name, count] : others) offsets[name] += count;
}

class OffsetTracker {
 public:
  explicit OffsetTracker(std::set<std::string_view> sizes) : sizes_(std::move(sizes)) {}

  // Each returns whether an offset counts twice there.
  bool assign(const Outline::Assignment& assignment, bool starts_loop) {
    const std::string_view name = assignment.name->text;
    Offsets offsets = of_sum(assignment.value, 0);
    if (assignment.adds) {
      add_offsets(offsets, held_[name]);
    } else if (offsets.empty() && (starts_loop || is_part_of_id(assignment.value))) {
      offsets[std::string(name)] = 1;
    } else if (offsets.empty() && has_size(assignment.value)) {
      sizes_.insert(name);
    }
    return is_doubled(held_[name] = offsets);
  }

  bool subscript(std::string_view pointer, Tokens index) {
    Offsets offsets = of_sum(index, 0);
    add_offsets(offsets, held_[pointer]);
    return is_doubled(offsets);
  }

 private:
  bool has_size(Tokens tokens) const {
    return std::ranges::any_of(tokens, [&](const Token& at) { return sizes_.contains(at.text); });
  }

  // As a row is of a flat id.
  bool is_part_of_id(Tokens value) {
    return std::ranges::any_of(value, [&](const Token& token) {
      return token.text == "get_global_id" || token.text == "get_group_id" ||
             !held_[token.text].empty();
    });
  }

  Offsets of_sum(Tokens sum, int depth) {
    constexpr int kDeepest = 16;
    static const std::set<std::string_view> choices = {"?", ",", "<", ">", "<=", ">=", "==", "!="};
    Offsets total;
    Offsets largest;
    bool chooses = false;
    for (size_t first = 0, at = 0; at <= sum.size() && depth < kDeepest;) {
      const std::string_view text = text_at(sum, at);
      chooses = chooses || choices.contains(text);
      if (text.empty() || text == "+" || text == "-") {
        const Offsets term = of_product(sum.subspan(first, at - first), depth);
        take_largest(largest, term);
        if (text_at(sum, first - 1) != "-") {
          add_offsets(total, term);
        } else {
          for (const auto& offset : term) total.erase(offset.first);
        }
        first = at + 1;
      }
      at += text.empty() ? 1 : bracketed(sum.subspan(at)).size();
    }
    return chooses ? largest : total;
  }

  Offsets of_product(Tokens product, int depth) {
    Offsets offsets;
    bool multiplies = false;
    for (size_t at = 0; at < product.size();) {
      const Tokens factor = bracketed(product.subspan(at));
      const std::string_view text = factor[0].text;
      const std::string_view before = text_at(product, at - 1);
      const std::string_view after = text_at(product, at + 1);
      // What is loaded through a pointer is no offset, nor is a piece of an id.
      if (text == "*" && at == 0) return {};
      if (text == "/" || text == "%" || text == ">>" || text == "&") offsets.clear();
      multiplies = multiplies || text == "*";
      if (text == "(" && (before == "get_group_id" || before == "get_global_id")) {
        offsets["group " + std::string(text_at(factor, 1))] = 1;
      } else if (text == "(" && factor.size() > 2) {
        if (!is_identifier(before) || before == "min")
          take_largest(offsets, of_sum(factor.subspan(1, factor.size() - 2), depth + 1));
      } else if (after != "[" && after != "." && before != ".") {
        take_largest(offsets, held_[text]);
      }
      at += factor.size();
    }
    if (!multiplies || !has_size(product)) return offsets;
    Offsets scaled;
    for (const auto& [name, count] : offsets)
      scaled[name.ends_with('*') ? name : name + "*"] = count;
    return scaled;
  }

  std::set<std::string_view> sizes_;  // and the variables that are made of them
  std::map<std::string_view, Offsets> held_;
};

}  // namespace

const Token* doubled_offset(const Outline& body, const std::set<std::string_view>& sizes) {
  const Tokens code = body.code();
  OffsetTracker tracker(sizes);
  auto next = body.assignments().begin();
  size_t loop_start_end = 0;  // of the first part of the latest for
  for (size_t i = 0; i < code.size(); i++) {
    if (code[i].text == "for") {
      loop_start_end = i;
      while (loop_start_end < code.size() && code[loop_start_end].text != ";") loop_start_end++;
    }
    if (next != body.assignments().end() && next->name == &code[i]) {
      if (tracker.assign(*next++, i < loop_start_end)) return &code[i];
    } else if (text_at(code, i + 1) == "[" && is_identifier(code[i].text)) {
      if (tracker.subscript(code[i].text, leading_expression(code.subspan(i + 2)))) return &code[i];
    }
  }
  return nullptr;
}

}  // namespace sgemm
