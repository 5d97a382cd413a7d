#include "check/record_store.h"

#include <fcntl.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/json.h"
#include "base/strings.h"

namespace sgemm::grader {
namespace {

constexpr int kRecordFormat = 1;
constexpr const char* kOverridesNote = "overrides.json";

// Each stored field is named once, for writing and for reading.

void fields(Shape& x, const auto& field) {
  field("m", x.m);
  field("n", x.n);
  field("k", x.k);
}

void fields(Hazards& x, const auto& field) {
  field("race", x.race);
  field("overrun", x.overrun);
}

void fields(LaunchUsed& x, const auto& field) {
  field("manifest", x.manifest);
  field("options", x.options);
  field("local", x.local);
}

void fields(FlawMap& x, const auto& field) {
  field("shape", x.shape);
  field("block", x.block);
  field("rows", x.rows);
}

void fields(ShapeRecord& x, const auto& field) {
  field("shape", x.shape);
  field("status", x.status);
  field("message", x.message);
  field("values_right", x.values_right);
  field("hazards", x.hazards);
  field("run_as", x.run_as);
  field("launch", x.launch);
}

void fields(SpeedRecord& x, const auto& field) {
  field("times_ms", x.times_ms);
  field("clblast_ms", x.clblast_ms);
  field("reference_ms", x.reference_ms);
  field("tried", x.tried);
  field("flags", x.flags);
  field("drift", x.drift);
  field("measured_again", x.measured_again);
}

void fields(Record& x, const auto& field) {
  field("stopped", x.stopped);
  field("message", x.message);
  field("hazards", x.hazards);
  field("shapes", x.shapes);
  field("multiple", x.multiple);
  field("launch", x.launch);
  field("contenders", x.candidates);
  field("speed", x.speed);
  field("findings", x.findings);
  field("causes", x.causes);
  field("notes", x.notes);
  field("unchecked", x.unchecked);
  field("review", x.review);
  field("smallest_failure", x.smallest_failure);
  field("output", x.output);
  field("picture", x.picture);
  field("host_timing", x.host_timing);
  field("oclgrind", x.oclgrind);
}

void fields(Baseline& x, const auto& field) {
  field("name", x.name);
  field("median_ms", x.median_ms);
}

template <class Value>
constexpr bool kIsPlain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

template <class Value>
Json stored_form(Value& value) {
  Json json;
  if constexpr (std::is_same_v<Value, Status>) {
    json = to_string(value);
  } else if constexpr (kIsPlain<Value>) {
    json = value;
  } else if constexpr (std::ranges::range<Value>) {
    json = Json::array();
    for (auto& item : value) json.push_back(stored_form(item));
  } else {
    fields(value, [&](const char* name, auto& field) { json[name] = stored_form(field); });
  }
  return json;
}

template <class Value>
void restore(const Json& json, Value& value) {
  if constexpr (std::is_same_v<Value, Status>) {
    value = parse_status(json.get<std::string>());
  } else if constexpr (kIsPlain<Value>) {
    json.get_to(value);
  } else if constexpr (std::ranges::range<Value>) {
    for (const Json& item : json) restore(item, value.emplace_back());
  } else {
    fields(value, [&](const char* name, auto& field) {
      // Format 1 may lack these.
      const std::string_view key = name;
      if (json.contains(name) || (key != "host_timing" && key != "oclgrind"))
        restore(json.at(name), field);
    });
  }
}

template <class Value>
void write_record(const std::filesystem::path& path, const char* kind, Value value) {
  write_file(path, {json_document({{kind, stored_form(value)}})});
}

}  // namespace

ShapeRecord& Record::on(const Shape& shape) {
  return shapes.at(std::ranges::find(shapes, shape, &ShapeRecord::shape) - shapes.begin());
}

RecordStore::RecordStore(std::filesystem::path folder, Progress& progress)
    : folder_(std::move(folder)), progress_(progress) {
  create_folder(folder_);
  lock_file_ = Descriptor(open((folder_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  lock_.emplace(lock_file_,
                [&] { progress.announce("waiting for another grader with this --out"); });
}

RecordStore::RecordStore(std::filesystem::path folder, std::filesystem::path whole,
                         Progress& progress)
    : folder_(std::move(folder)), whole_(std::move(whole)), progress_(progress) {
  create_folder(folder_);
}

template <class Value>
std::optional<Value> RecordStore::read(const std::string& key, const char* kind) const {
  std::filesystem::path path = folder_ / (key + ".json");
  std::error_code ignored;
  // One that is absent has the earliest time that there is.
  const std::filesystem::path shared = whole_ / path.filename();
  if (!whole_.empty() && last_write_time(shared, ignored) > last_write_time(path, ignored))
    path = shared;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  const Json json = Json::parse(read_file(path, INT64_MAX), nullptr, false);
  if (json.contains("format") && json["format"].is_number() && json["format"] > kRecordFormat) {
    throw InputError(quote(path.string()) +
                     " is of a later format; use a newer sgemm, or another --out");
  }
  try {
    Value value;
    restore(json.at(kind), value);
    return value;
  } catch (const std::exception&) {
    progress_.announce(
        formatted("warning: {} is damaged, so its work is done again", quote(path.string())));
    return std::nullopt;
  }
}

std::optional<Record> RecordStore::load(const std::string& key) const {
  return read<Record>(key, "record");
}

std::vector<Baseline> RecordStore::load_baselines(const std::string& key) const {
  return read<std::vector<Baseline>>(key, "yardsticks").value_or(std::vector<Baseline>{});
}

void RecordStore::save(const std::string& key, const Record& record) const {
  write_record(folder_ / (key + ".json"), "record", record);
}

void RecordStore::save(const std::string& key, const std::vector<Baseline>& baselines) const {
  write_record(folder_ / (key + ".json"), "yardsticks", baselines);
}

std::filesystem::path remembered_overrides(const std::filesystem::path& folder) {
  const std::filesystem::path note = folder / kOverridesNote;
  std::error_code ignored;
  if (!std::filesystem::exists(note, ignored)) return {};
  const Json json = Json::parse(read_file(note, kMebibyte), nullptr, false);
  const bool is_readable = json.contains("format") && json["format"] == kRecordFormat &&
                           json.contains("file") && json["file"].is_string();
  const std::filesystem::path named = is_readable ? json["file"].get<std::string>() : "";
  std::filesystem::path file = std::filesystem::weakly_canonical(folder / named, ignored);
  if (is_readable && std::filesystem::exists(file, ignored)) return file;
  throw InputError(
      formatted("these results were graded with overrides from {}, which cannot be found; give "
                "--overrides, or remove {} to grade without them",
                is_readable ? quote(file.string()) : "a file", quote(note.string())));
}

// By its path from there, so that the two can move together.
void remember_overrides(const std::filesystem::path& folder, const std::filesystem::path& file) {
  std::error_code ignored;
  write_file(
      folder / kOverridesNote,
      {json_document({{"file", std::filesystem::proximate(file, folder, ignored).string()}})});
}

}  // namespace sgemm::grader
