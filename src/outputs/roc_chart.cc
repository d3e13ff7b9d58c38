#include "outputs/roc_chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neuropulse {
namespace {

constexpr double kRocLeft = 58;
constexpr double kRocWidth = 420;
constexpr double kRocBottom = 310;
constexpr double kRocHeight = 300;
constexpr double kDecades = 4;

double RocX(double rate, RocAxis axis) {
  if (axis == RocAxis::kLogarithmic)
    rate = rate > 0 ? std::max(0.0, 1 + std::log10(rate) / kDecades) : 0;
  return kRocLeft + kRocWidth * rate;
}

double RocY(double rate) { return kRocBottom - kRocHeight * rate; }

std::string RocGrid(RocAxis axis) {
  std::string svg;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double rate = axis == RocAxis::kLinear ? share : std::pow(10, kDecades * (share - 1));
    svg += fmt::format(
        R"(<path class="rule" d="M{0:.1f} {1}V{2}M{3} {4}h{5}"/><text x="{0:.1f}" y="{6}" text-anchor="middle">{7:g}%</text>)"
        R"(<text x="{8}" y="{4}" dy="4" text-anchor="end">{9:g}%</text>)",
        RocX(rate, axis), RocY(0), RocY(1), kRocLeft, RocY(share), kRocWidth, kRocBottom + 18,
        100 * rate, kRocLeft - 7, 100 * share);
  }
  return svg +
         fmt::format(
             R"svg(<text x="{}" y="{}" text-anchor="middle">False alarms{}</text><text transform="rotate(-90)" x="{}" y="12" text-anchor="middle">Attacks detected</text>)svg",
             kRocLeft + kRocWidth / 2, kRocBottom + 38,
             axis == RocAxis::kLinear ? "" : ", on a logarithmic axis", -RocY(0.5));
}

std::string RocCurve(const BinaryMetrics& metrics, std::string_view hue, RocAxis axis) {
  std::string points;
  for (const auto& [false_alarms, detections] : metrics.roc)
    points += fmt::format("{:.1f},{:.1f} ", RocX(false_alarms, axis), RocY(detections));
  return fmt::format(
      R"(<g class="{}"><polyline class="curve" points="{}"/><circle class="mark" r="4.5" cx="{:.1f}" cy="{:.1f}"/></g>)",
      hue, points, RocX(metrics.false_alarm_rate.value_or(0), axis),
      RocY(metrics.detection_rate.value_or(0)));
}

}  // namespace

std::string RocSvg(const Evaluation& evaluation, RocAxis axis) {
  return fmt::format(
      R"(<svg class="roc" viewBox="0 0 500 355" role="img" aria-label="ROC curves">{}{}{}</svg>)",
      RocGrid(axis), RocCurve(evaluation.by_class, "scan", axis),
      RocCurve(evaluation.by_alert, "flood", axis));
}

}  // namespace neuropulse
