#include "output/tuning_reports.h"
#include "report/json_report.h"

namespace sgemm {
namespace {

Json parameters_json(const TuningResult& result, const Variables& parameters) {
  Json object = Json::object();
  for (const Axis& axis : result.axes) {
    if (const auto found = parameters.find(axis.name); found != parameters.end())
      object[axis.name] = Json::parse(axis.spell(found->second));
  }
  return object;
}

Json shapes_json(const std::vector<Shape>& shapes) {
  Json list = Json::array();
  for (const Shape& shape : shapes) list.push_back({shape.m, shape.n, shape.k});
  return list;
}

Json best_json(const TuningResult& result) {
  if (!result.best) return {};
  const double ms = result.best->median_ms;
  const Final& final = result.final;
  const auto& launch = result.launch;
  return {{"params", parameters_json(result, result.best->parameters)},
          {"median_ms", ms},
          {"gflops", result.gflops(ms)},
          {"vs_clblast", final.clblast_ms ? Json(*final.clblast_ms / ms) : Json()},
          {"launch", launch ? Json{{"local", launch->local}, {"global", launch->global}} : Json()},
          {"right_on", shapes_json(final.winners_coverage.right)},
          {"wrong_on", shapes_json(final.winners_coverage.wrong)}};
}

// Of an Evaluation or a Finalist.
template <class Tried>
Json configuration_json(const TuningResult& result, const Tried& tried) {
  return {{"params", parameters_json(result, tried.parameters)},
          {"status", to_string(tried.outcome.status())},
          {"message", tried.outcome.message},
          {"median_ms", tried.median_ms()}};
}

Json original_json(const TuningResult& result) {
  if (!result.original) return {};
  Json object = configuration_json(result, result.original->evaluation);
  if (const Finalist* again = result.final.original()) object["median_ms"] = again->median_ms();
  object["right_on"] = shapes_json(result.original->coverage.right);
  object["wrong_on"] = shapes_json(result.original->coverage.wrong);
  return object;
}

const char* invalidity(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::wrong:
    case Status::unsafe:
    case Status::no_launch:
      return "correctness";
    case Status::build_error:
      return "compile";
    case Status::timeout:
      return "timeout";
    default:
      return "runtime";
  }
}

Json result_json(const TuningResult& result) {
  Json configurations = Json::array();
  for (const Evaluation& evaluation : result.evaluations) {
    configurations.push_back(configuration_json(result, evaluation));
    configurations.back()["samples"] = evaluation.outcome.samples.size();
    configurations.back()["resumed"] = evaluation.resumed;
  }
  Json finalists = Json::array();
  for (const Finalist& row : result.final.rows) {
    finalists.push_back(configuration_json(result, row));
    finalists.back()["uncertainty"] = row.uncertainty();
    finalists.back()["original"] = row.is_original;
  }
  const auto& shape = result.shape;
  return {{"kernel", result.kernel},
          {"device", shape ? device_json(result.device) : Json{{"name", result.device.name}}},
          {"size", shape ? shapes_json({*shape})[0] : Json()},
          {"batch", shape ? Json(shape->batch) : Json()},
          {"strategy", to_string(result.strategy)},
          {"seed", result.seed},
          {"combinations", result.combinations},
          {"allowed", result.allowed},
          {"dropped", result.dropped},
          {"evaluated", result.evaluations.size()},
          {"resumed", result.resumed()},
          {"best", best_json(result)},
          {"original", original_json(result)},
          {"gain", result.gain()},
          {"within_noise", result.gain_is_within_noise()},
          {"optimum_ms", result.optimum_ms},
          {"notes", result.notes},
          {"files", result.files},
          {"finalists", finalists},
          {"configurations", configurations}};
}

}  // namespace

std::string tuning_json(const std::vector<TuningResult>& results) {
  Json json = result_json(results.at(0));
  json["other_devices"] = Json::array();
  for (size_t i = 1; i < results.size(); i++)
    json["other_devices"].push_back(result_json(results[i]));
  return json_document(json);
}

std::string tuning_t4(const TuningResult& result) {
  Json results = Json::array();
  for (const Evaluation& evaluation : result.evaluations) {
    Json measurements = Json::array();
    if (const auto ms = evaluation.median_ms())
      measurements.push_back({{"name", "time"}, {"value", *ms}, {"unit", "ms"}});
    if (const auto gflops = result.gflops(evaluation.median_ms()))
      measurements.push_back({{"name", "GFLOP/s"}, {"value", *gflops}, {"unit", "GFLOP/s"}});
    const bool ok = evaluation.outcome.ok();
    results.push_back(
        {{"configuration", parameters_json(result, evaluation.parameters)},
         {"times",
          {{"runtimes", ok ? credible_times(evaluation.outcome.samples) : std::vector<double>()}}},
         {"invalidity", invalidity(evaluation.outcome.status())},
         {"correctness", ok ? 1 : 0},
         {"measurements", measurements},
         {"objectives", Json::array({"time"})}});
    if (!evaluation.timestamp.empty()) results.back()["timestamp"] = evaluation.timestamp;
  }
  return json_document({{"schema_version", "1.0.0"},
                        {"metadata",
                         {{"kernel_name", result.kernel},
                          {"device_name", result.device.name},
                          {"timeunit", "milliseconds"}}},
                        {"results", results}});
}

}  // namespace sgemm
