#include "check/entries.h"

#include <algorithm>

#include "harness/source/multiplying.h"
#include "harness/trial/candidates.h"
#include "intake/code/kernel_text.h"

namespace sgemm::grader {

std::vector<std::string> multiplying_entries(const Candidate& file,
                                             const std::vector<Signature>& signatures) {
  const std::vector<std::string> by_text = find_matrix_kernels(compiled_text(file)).multiplying;
  std::vector<std::string> entries;
  for (const Signature& signature : signatures) {
    const auto is_step = [&](const ManifestStep& step) { return step.entry == signature.entry; };
    if (signature.entry != file.manifest.entry &&
        (std::ranges::any_of(file.manifest.before, is_step) ||
         std::ranges::any_of(file.manifest.after, is_step)))
      continue;
    // A kernel that is yet to be written multiplies nothing, but it has M, N and K.
    const auto sizes = std::ranges::count_if(signature.parameters, [](const Parameter& parameter) {
      return parameter.space == AddressSpace::value && integer_bytes(parameter.type) > 0;
    });
    if (global_pointers(signature) == 3 &&
        (std::ranges::count(by_text, signature.entry) > 0 || sizes >= 3))
      entries.push_back(signature.entry);
  }
  return entries;
}

Candidate with_entry(Candidate file, const std::string& entry, bool is_main) {
  Manifest& manifest = file.manifest;
  if (manifest.entry.empty() ? !is_main : manifest.entry != entry)
    manifest = {.parameters = manifest.parameters, .defines = manifest.defines};
  manifest.entry = entry;
  return file;
}

Candidate alone_in_file(const Candidate& file, const std::string& entry, bool is_main,
                        const std::vector<std::string>& multiplying) {
  std::set<std::string> others(multiplying.begin(), multiplying.end());
  others.erase(entry);
  Candidate alone = with_entry(file, entry, is_main);
  alone.source = without_kernels(file.source, others);
  return alone;
}

}  // namespace sgemm::grader
