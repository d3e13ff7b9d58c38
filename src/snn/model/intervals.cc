#include "snn/model/intervals.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace neuropulse {
namespace {

// In nats, over all rows. A cut of pure noise gains about half a nat for each class, and the best
// of them a few times that.
constexpr double kLeastGain = 25;
constexpr double kFewestRows = 10;

// The rows of one class that have one code.
struct CodeRows {
  Code code;
  uint16_t label;
  double rows;
};

// Rows by class, with the nats that it takes to tell the class of them all.
class Mix {
 public:
  explicit Mix(size_t classes) : by_class_(classes) {}

  void Add(uint16_t label, double rows) {
    terms_ += Term(by_class_[label] + rows) - Term(by_class_[label]);
    by_class_[label] += rows;
    rows_ += rows;
  }

  double rows() const { return rows_; }
  double Nats() const { return Term(rows_) - terms_; }

 private:
  static double Term(double rows) { return rows > 0 ? rows * std::log(rows) : 0; }

  std::vector<double> by_class_;
  double rows_ = 0;
  double terms_ = 0;
};

// Some cells in order of code, and the best place to part them.
struct Parting {
  std::span<const CodeRows> cells;
  size_t left_cells = 0;
  double gain = 0;

  bool operator<(const Parting& other) const { return gain < other.gain; }
};

Parting BestParting(std::span<const CodeRows> cells, size_t classes) {
  Mix left(classes);
  Mix right(classes);
  for (const CodeRows& cell : cells) right.Add(cell.label, cell.rows);
  const double whole = right.Nats();
  Parting best{cells};
  for (size_t i = 0; i + 1 < cells.size(); ++i) {
    left.Add(cells[i].label, cells[i].rows);
    right.Add(cells[i].label, -cells[i].rows);
    if (cells[i].code == cells[i + 1].code || std::min(left.rows(), right.rows()) < kFewestRows)
      continue;
    best = std::max(best, Parting{cells, i + 1, whole - left.Nats() - right.Nats()});
  }
  return best;
}

}  // namespace

Cuts FitCuts(std::span<const Code> codes, std::span<const uint16_t> labels, size_t classes,
             size_t most_intervals) {
  std::vector<uint32_t> rows(kNumberCodes * classes);
  for (size_t i = 0; i < codes.size(); ++i) ++rows[codes[i] * classes + labels[i]];
  std::vector<CodeRows> cells;
  for (size_t i = kFirstInside * classes; i < kFirstAbove * classes; ++i) {
    if (rows[i] == 0) continue;
    cells.push_back({static_cast<Code>(i / classes), static_cast<uint16_t>(i % classes),
                     static_cast<double>(rows[i])});
  }
  std::priority_queue<Parting> open;
  open.push(BestParting(cells, classes));
  const double least_gain = std::max(kLeastGain, static_cast<double>(classes));
  Cuts cuts;
  while (cuts.size() + 1 < most_intervals && open.top().gain >= least_gain) {
    const auto [parted, left, gain] = open.top();
    open.pop();
    cuts.push_back((parted[left - 1].code + parted[left].code + 1) / 2);
    open.push(BestParting(parted.first(left), classes));
    open.push(BestParting(parted.subspan(left), classes));
  }
  std::ranges::sort(cuts);
  return cuts;
}

}  // namespace neuropulse
