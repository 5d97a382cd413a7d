#include "harness/source/multiplying.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "harness/source/defines.h"
#include "harness/source/reach.h"

namespace sgemm {
namespace {

bool has_token(Tokens tokens, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(
      tokens, [&](const Token& token) { return std::ranges::count(wanted, token.text) > 0; });
}

bool names_integer_type(std::string_view word) {
  static const Identifiers types = {"int",   "uint",   "unsigned", "long",     "ulong",
                                    "short", "ushort", "size_t",   "ptrdiff_t"};
  return types.contains(word.substr(0, word.find_last_not_of("0123456789") + 1));
}

// Between the commas that no bracket encloses.
std::vector<Tokens> between_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  size_t start = 0;
  for (size_t i = 0; i < tokens.size(); i += bracketed(tokens.subspan(i)).size()) {
    if (tokens[i].text != ",") continue;
    parts.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

// With the names that the code declares as whole numbers, or as arrays of them.
Identifiers with_integers(Identifiers names, Tokens code) {
  for (size_t i = 0; i + 1 < code.size(); i++) {
    if (!names_integer_type(code[i].text)) continue;
    names.emplace(code[i].text);
    for (size_t at = i + 1; at < code.size() && code[at].text != ";" && code[at].text != ")";
         at += bracketed(code.subspan(at)).size()) {
      if (at == i + 1 || code[at - 1].text == ",") names.emplace(code[at].text);
    }
  }
  return names;
}

// Whether the operand at that place may hold elements of a matrix. It is read from the
// operator outwards, so `step` is -1 for a left operand.
bool holds_elements(Tokens tokens, int64_t at, int64_t step, const Identifiers& scalars) {
  int brackets = 0;
  int subscripts = 0;
  for (; at >= 0 && at < std::ssize(tokens); at += step) {
    const std::string_view text = tokens[at].text;
    brackets += int(step) * (int{text == "("} - int{text == ")"});
    subscripts += int(step) * (int{text == "["} - int{text == "]"});
    const bool is_name = is_identifier(text);
    const bool dereferences = step > 0 && text == "*" && tokens[at - 1].text == "*";
    const bool goes_on = is_name || dereferences || contains("()[].", text);
    if (brackets < 0 || subscripts < 0 || (brackets + subscripts == 0 && !goes_on)) break;
    const bool is_member = at > 0 && tokens[at - 1].text == ".";
    if (is_name && subscripts == 0 && !is_member && !scalars.contains(text) &&
        !text.starts_with("get_"))
      return true;
  }
  return false;
}

// As `C[i] = A[i] * B[i]` is.
bool is_elementwise(Tokens statement) {
  std::vector<std::string> subscripts;
  bool adds = false;
  for (size_t i = 0; i < statement.size(); i++) {
    adds = adds || (statement[i].text == "+" && !subscripts.empty());
    if (statement[i].text != "[") continue;
    const Tokens subscript = bracketed(statement.subspan(i));
    subscripts.push_back(replaced(spell(subscript), " ", ""));
    i += subscript.size() - 1;
  }
  return !adds && subscripts.size() == 3 && std::ranges::count(subscripts, subscripts[0]) == 3;
}

bool multiplies_elements(Tokens statement, const Identifiers& scalars) {
  bool in_value = false;  // before that, a star declares a pointer
  for (size_t i = 0; i + 1 < statement.size(); i++) {
    const Tokens here = statement.subspan(i, 1);
    in_value = in_value || has_token(here, {"=", "return"});
    if (here[0].text == "[") i += bracketed(statement.subspan(i)).size() - 1;
    if (has_token(here, {"mad", "fma", "dot"}) && statement[i + 1].text == "(") {
      if (holds_elements(statement, int64_t(i) + 2, 1, scalars)) return true;
    } else if (in_value && here[0].text == "*" &&
               holds_elements(statement, int64_t(i) - 1, -1, scalars) &&
               holds_elements(statement, int64_t(i) + 1, 1, scalars)) {
      return !is_elementwise(statement);
    }
  }
  return false;
}

bool has_product(Tokens code, const Identifiers& scalars) {
  for (size_t start = 0, i = 0; i <= code.size(); i++) {
    if (i < code.size() && !has_token(code.subspan(i, 1), {";", "{", "}"})) continue;
    if (multiplies_elements(code.subspan(start, i - start), scalars)) return true;
    start = i + 1;
  }
  return false;
}

// Its text is like that of a matrix product, so only its name can tell.
bool is_named_for_vectors(std::string_view entry) {
  const std::string name = replaced(lowercase(entry), "_", "");
  return std::ranges::any_of(std::array{"gemv", "matvec", "matrixvec", "dotprod"},
                             [&](const char* word) { return contains(name, word); });
}

bool is_matrix_product(const Declaration& kernel, std::string_view source, Tokens code,
                       Identifiers scalars) {
  const Reach reach = reach_of(kernel.function, source, code);
  std::vector<std::vector<Token>> pieces;
  pieces.reserve(reach.declarations.size() + reach.definitions.size());
  for (const Declaration& each : reach.declarations)
    pieces.emplace_back(each.tokens.begin(), each.tokens.end());
  for (const Definition& each : reach.definitions)
    pieces.push_back(tokenize(value_text(source, each)));
  scalars.insert({"alpha", "beta", "sizeof"});
  for (const auto& constant : find_constants(source, kernel.function).values)
    scalars.insert(constant.first);
  const auto loops = [](Tokens piece) { return has_token(piece, {"for", "while"}); };
  const auto multiplies = [&](Tokens piece) {
    return has_product(piece, with_integers(scalars, piece));
  };
  return !is_named_for_vectors(kernel.function) && std::ranges::any_of(pieces, loops) &&
         std::ranges::any_of(pieces, multiplies);
}

}  // namespace

MatrixKernels find_matrix_kernels(std::string_view source) {
  const std::vector<Token> code = active_code(source);
  Defines macros;  // which may stand for parameters
  for (const Definition& each : find_constants(source).definitions) {
    if (each.active) macros[each.name] = value_text(source, each);
  }
  MatrixKernels found;
  for (const Declaration& kernel : outermost_declarations(code)) {
    if (!kernel.is_kernel || kernel.parameters.size() < 3) continue;
    const std::string list =
        substitute(spell(kernel.parameters.subspan(1, kernel.parameters.size() - 2)), macros);
    const std::vector<Token> parameters = tokenize(list);
    int arrays = 0;
    Identifiers scalars;
    for (const Tokens parameter : between_commas(parameters)) {
      if (!has_token(parameter, {"*", "[", "__global", "global"})) {
        add_identifiers(parameter, scalars);
      } else if (std::ranges::none_of(parameter, is_local_qualifier)) {
        arrays++;
      }
    }
    if (arrays < 3) continue;
    found.count++;
    if (is_matrix_product(kernel, source, code, scalars))
      found.multiplying.emplace_back(kernel.function);
  }
  return found;
}

}  // namespace sgemm
