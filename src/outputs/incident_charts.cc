#include "outputs/incident_charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "incidents/classes.h"
#include "incidents/wording.h"
#include "outputs/page.h"

namespace neuropulse {
namespace {

using std::chrono::seconds;

constexpr double kWidth = 1000;
constexpr double kLeft = 110;
constexpr double kRight = 40;
constexpr double kLane = 18;

seconds TickStep(Microseconds span) {
  constexpr int kMostTicks = 8;
  for (const int step :
       {1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10'800, 21'600, 43'200}) {
    if (span <= kMostTicks * seconds(step)) return seconds(step);
  }
  return std::chrono::ceil<std::chrono::days>(span / kMostTicks);
}

class TimeAxis {
 public:
  // With a store, an incident may lie before the flows of this run, or there may be no new flow.
  explicit TimeAxis(const Findings& findings)
      : first_(findings.flows > 0 ? findings.first : Microseconds::max()) {
    Microseconds last = findings.last;
    for (const Incident& incident : findings.incidents) {
      first_ = std::min(first_, incident.first);
      last = std::max(last, incident.last);
    }
    span_ = std::max<Microseconds>(last - first_, seconds(1));
  }

  double X(Microseconds time) const {
    return kLeft + (kWidth - kLeft - kRight) * static_cast<double>((time - first_).count()) /
                       static_cast<double>(span_.count());
  }

  std::string Ticks(double height) const {
    const seconds step = TickStep(span_);
    std::string svg;
    for (Microseconds time = (first_ + step - Microseconds(1)) / step * step;
         time <= first_ + span_; time += step) {
      const std::string text = TimeText(time);
      const std::string label = step >= std::chrono::days(1) ? text.substr(0, 10)
                                : span_ > std::chrono::days(1)
                                    ? text.substr(5, 11)
                                    : text.substr(11, step < seconds(60) ? 8 : 5);
      svg += fmt::format(
          R"(<path class="rule" d="M{0:.1f} 0V{1}"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
          X(time), height, height + 16, label);
    }
    return svg;
  }

 private:
  Microseconds first_;
  Microseconds span_{};
};

}  // namespace

std::string_view HueOf(const Incident& incident) {
  const KnownClass* known = FindKnownClass(incident.class_name);
  return known != nullptr ? known->name : "other";
}

std::string TimelineSvg(const Findings& findings) {
  constexpr size_t kMostLanes = 8;  // For a class. Further bars overlap.
  constexpr double kShortestBar = 5;
  const TimeAxis axis(findings);
  std::map<std::string, std::vector<size_t>> classes;
  for (size_t i = 0; i < findings.incidents.size(); ++i)
    classes[findings.incidents[i].class_name].push_back(i);
  std::string bars;
  double top = 6;
  for (const auto& [name, members] : classes) {
    std::vector<double> lane_ends;
    for (const size_t i : members) {
      const Incident& incident = findings.incidents[i];
      const double left = axis.X(incident.first);
      const double width = std::max(kShortestBar, axis.X(incident.last) - left);
      size_t lane = std::ranges::min_element(lane_ends) - lane_ends.begin();
      if (lane_ends.empty() || (lane_ends[lane] >= left && lane_ends.size() < kMostLanes)) {
        lane = lane_ends.size();
        lane_ends.push_back(0);
      }
      lane_ends[lane] = left + width + 2;
      bars += fmt::format(
          R"(<a href="#incident-{0}" class="{1}"><rect class="mark" x="{2:.1f}" y="{3}" width="{4:.1f}" height="14" rx="2"/><title>{0}. {5}: {6} &gt; {7}</title></a>)",
          i + 1, HueOf(incident), left, top + kLane * static_cast<double>(lane), width, Html(name),
          Html(PartyText(incident.suspect)), Html(PartyText(incident.target)));
    }
    bars += fmt::format(R"(<svg y="{}" width="{}" height="18"><text y="12">{}</text></svg>)", top,
                        kLeft - 6, Html(name));
    top += kLane * static_cast<double>(lane_ends.size()) + 8;
  }
  return fmt::format(
      R"(<svg id="timeline" viewBox="0 0 {} {}" aria-label="Incidents over time">{}{}</svg>)",
      kWidth, top + 22, axis.Ticks(top), bars);
}

std::string RasterSvg(const std::vector<Raster>& layers) {
  constexpr double kPlotLeft = 60;
  constexpr double kPlotWidth = 438;
  constexpr double kLayerHeight = 48;
  std::string svg;
  double top = 1;
  for (const Raster& layer : layers) {
    // In the inner picture a unit is a neuron across, and a step down.
    std::string path;
    for (size_t step = 0; step < layer.steps.size(); ++step) {
      for (const uint16_t neuron : layer.steps[step])
        path += fmt::format("M{} {}v.8", neuron, step);
    }
    svg += fmt::format(
        R"(<text y="{0}">{1}</text><rect class="rule" x="{2}" y="{3}" width="{4}" height="{5}"/>)"
        R"(<svg x="{2}" y="{3}" width="{4}" height="{5}" viewBox="-1 0 {6} {7}" preserveAspectRatio="none"><path class="spikes" stroke-width="{8:.2f}" d="{9}"/></svg>)",
        top + 28, Html(layer.layer), kPlotLeft, top, kPlotWidth, kLayerHeight, layer.neurons + 1,
        layer.steps.size(), std::max(0.7, 1.2 * static_cast<double>(layer.neurons) / kPlotWidth),
        path);
    top += kLayerHeight + 6;
  }
  return fmt::format(
      R"(<svg class="raster" viewBox="0 0 500 {}" role="img" aria-label="Spike raster">{}</svg>)",
      top, svg);
}

}  // namespace neuropulse
