#include "exchange/recorded_space.h"

#include <algorithm>

#include "exchange/foreign_json.h"
#include "harness/input/decode.h"

namespace sgemm {
namespace {

using nlohmann::json;

struct Recording {
  const json* configuration;
  RecordedSpace::Entry entry;
};

// The lists of single runs are most of a cache file, and of the time that parsing it takes. They
// are emptied, but for their line ends, if the entries have their means.
std::string without_runs(std::string_view text) {
  constexpr std::string_view kKey = R"("times": [)";
  if (!contains(text, R"("time":)")) return std::string(text);
  std::string rest;
  for (size_t at = 0; (at = text.find(kKey)) != std::string_view::npos;) {
    const size_t end = text.find(']', at);
    if (end == std::string_view::npos) break;
    rest.append(text.substr(0, at + kKey.size()));
    rest.append(std::count(&text[at], &text[end], '\n'), '\n');
    text.remove_prefix(end);
  }
  return rest.append(text);
}

// Kernel Tuner adds a line for each entry, and the closing braces only when it ends in good order.
json parse_even_if_open(std::string text, Progress& progress) {
  try {
    return json::parse(text, nullptr, true, true);
  } catch (const json::parse_error& error) {
    if (error.byte < text.size() || !contains(text, "\"cache\"")) throw;
    for (const char* ending : {"}}", "}", "}}"}) {
      text.erase(text.find_last_not_of(", \t\r\n") + 1);
      if (json document = json::parse(text + ending, nullptr, false); !document.is_discarded()) {
        progress.announce(
            "warning: Kernel Tuner did not finish writing the cache file, so some configurations "
            "may be missing");
        return document;
      }
      if (ending[1] == '\0') text.erase(std::min(text.size(), text.rfind('\n')));  // a torn line
    }
    throw;
  }
}

// Early versions of Kernel Tuner give a failure the time 1e20.
std::optional<double> valid_ms(const json& time) {
  const std::optional<double> ms = as_number(time);
  return ms && *ms > 0 && *ms < 1e19 ? ms : std::nullopt;
}

std::optional<double> mean_ms(const json& times) {
  double sum = 0;
  for (const json& time : times) sum += valid_ms(time).value_or(0);
  return times.empty() ? std::nullopt : valid_ms(sum / double(times.size()));
}

std::vector<Recording> cache_recordings(const json& document) {
  std::vector<Recording> recordings;
  for (const json& entry : member(document, "cache")) {
    const json time = entry.value("__error__", entry.value("time", json()));
    const std::string error = time.is_string() ? time.get<std::string>() : "no time is recorded";
    if (error == "InvalidConfig") continue;  // it breaks a constraint, and was never compiled
    const auto ms = entry.contains("time") || entry.contains("__error__")
                        ? valid_ms(time)
                        : mean_ms(entry.value("times", json::array()));
    const Status failure = contains(error, "Compilation") ? Status::build_error : Status::crash;
    recordings.push_back({&entry, {ms ? Status::ok : failure, ms.value_or(0), ms ? "" : error}});
  }
  return recordings;
}

// Writers spell a unit in many ways, and put it on each measurement or once on the file.
std::optional<double> as_time_unit(const std::string& unit) {
  const std::string name = lowercase(trim(unit));
  if (name == "s" || name.starts_with("sec")) return 1e3;
  if (name == "ms" || name.starts_with("mil")) return 1;
  if (name == "us" || name == "\u00b5s" || name == "\u03bcs" || name.starts_with("micro"))
    return 1e-3;
  if (name == "ns" || name.starts_with("nano")) return 1e-6;
  return std::nullopt;
}

double unit_ms(const std::string& unit, double usual) {
  if (unit.empty()) return usual;
  if (const auto known = as_time_unit(unit)) return *known;
  throw InputError(quote(unit) + " is not a unit of time; give ms, us, ns or s");
}

// The time is the measurement that is named so, or else the objective if that is a time, or else
// the mean of the runs. Those have the file's unit, or else that of the other times beside them.
std::optional<double> t4_ms(const json& result, const std::string& files_unit) {
  const auto scaled = [](std::optional<double> time, double unit) {
    return time ? *time * unit : time;
  };
  const json objectives = result.value("objectives", json::array());
  const json measurements = result.value("measurements", json::array());
  const double usual = unit_ms(files_unit, 1);
  std::optional<double> objective_ms;
  std::optional<double> unit_beside;
  for (const json& measurement : measurements) {
    const std::string name = text_member(measurement, "name", "");
    const std::string unit = text_member(measurement, "unit", "");
    if (lowercase(name) == "time")
      return scaled(valid_ms(member(measurement, "value")), unit_ms(unit, usual));
    const std::optional<double> own = as_time_unit(unit);
    if (!unit_beside) unit_beside = own;
    if (own && !objective_ms && std::ranges::count(objectives, json(name)) > 0)
      objective_ms = scaled(valid_ms(member(measurement, "value")), *own);
  }
  if (objective_ms) return objective_ms;
  return scaled(mean_ms(member(result, "times").value("runtimes", json::array())),
                files_unit.empty() ? unit_beside.value_or(usual) : usual);
}

std::vector<Recording> t4_recordings(const json& document) {
  static const std::map<std::string, Status> statuses = {{"correctness", Status::wrong},
                                                         {"compile", Status::build_error},
                                                         {"timeout", Status::timeout}};
  const std::string unit = text_member(document.value("metadata", json()), "timeunit", "");
  std::vector<Recording> recordings;
  for (const json& result : document["results"]) {
    const std::string invalidity = text_member(result, "invalidity");
    if (invalidity == "constraints") continue;
    const auto ms = invalidity == "correct" ? t4_ms(result, unit) : std::nullopt;
    const Status failure = statuses.contains(invalidity) ? statuses.at(invalidity) : Status::crash;
    recordings.push_back(
        {&member(result, "configuration"),
         {ms ? Status::ok : failure, ms.value_or(0), ms ? "" : "recorded as " + invalidity}});
  }
  return recordings;
}

// Adds the axis to the space, and each recording's place on it to its point.
void add_axis(const std::string& name, const std::vector<Recording>& recordings,
              RecordedSpace& space, std::vector<Point>& points) {
  std::map<json, int> places;
  const auto value_in = [&](const Recording& recording) {
    const json& value = member(*recording.configuration, name);
    const auto whole = as_integer(value);
    return whole ? json(*whole) : value;
  };
  for (const Recording& recording : recordings) places[value_in(recording)];
  Axis& axis = space.axes.emplace_back(Axis{name});
  const bool integers = std::ranges::all_of(
      places, [](const auto& entry) { return entry.first.is_number_integer(); });
  for (auto& [value, place] : places) {
    place = int(axis.values.size());
    axis.values.push_back(integers ? value.get<int64_t>() : place);
    if (!integers) axis.spellings.push_back(value.dump());
    axis.ordered = axis.ordered && value.is_number();
  }
  for (size_t i = 0; i < recordings.size(); i++)
    points[i].push_back(places.at(value_in(recordings[i])));
}

}  // namespace

RecordedSpace read_recorded_space(const std::filesystem::path& path, Progress& progress) {
  std::string text = without_runs(read_json_text(path));
  return in_json_file(path, [&] {
    const json document = parse_even_if_open(std::move(text), progress);
    const bool is_t4 = document.contains("results");
    if (!is_t4 && !document.contains("cache"))
      throw InputError("the file is neither a Kernel Tuner cache file nor T4 results");
    const std::vector<Recording> recordings =
        is_t4 ? t4_recordings(document) : cache_recordings(document);
    if (recordings.empty()) throw InputError("the file holds no configuration that was tried");

    const json names = is_t4 ? document.value("metadata", json::object()) : json();
    const json& about = is_t4 ? names : document;
    RecordedSpace space{text_member(about, "kernel_name", path.filename().string()),
                        text_member(about, "device_name", "an unnamed device")};
    std::vector<Point> points(recordings.size());
    if (is_t4) {
      for (const auto& entry : recordings[0].configuration->items())
        add_axis(entry.key(), recordings, space, points);
    } else {
      for (const json& name : member(document, "tune_params_keys"))
        add_axis(name, recordings, space, points);
    }
    for (size_t i = 0; i < points.size(); i++) space.entries[points[i]] = recordings[i].entry;
    return space;
  });
}

}  // namespace sgemm
