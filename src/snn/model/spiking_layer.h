// A recurrent layer of leaky integrate-and-fire neurons with adaptive thresholds, Eq. 3-6.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "neuropulse/settings.h"
#include "snn/kernels/events.h"
#include "snn/kernels/firing.h"
#include "snn/model/parameters.h"

namespace neuropulse {

NeuronConstants ConstantsOf(const Settings& settings);

class SpikingLayer {
 public:
  SpikingLayer(const std::string& name, const Settings& settings, size_t inputs, size_t neurons,
               Capacity capacity, Layout& layout);

  size_t neurons() const { return input_.cols; }
  const Tensor& input_weights() const { return input_; }

  // Runs one record through all steps, from rest.
  void Forward(const Floats& weights, size_t record, const Events& input);

  // Without room for a backward pass, these hold only the record that ran last.
  const Events& spikes(size_t record) const { return spikes_[Slot(record)]; }
  ConstMatrix margins(size_t record) const { return margins_.Rows(Slot(record) * steps_, steps_); }

  // [records x steps, neurons], for the caller to fill with the gradient of the spikes.
  Matrix SpikeGradient(size_t records) { return gradient_.Top(records * steps_); }

  // Backpropagation through time, with the surrogate of Eq. 17. Adds to `d_input`, which is
  // [records x steps, inputs], unless it has no rows.
  void Backward(const Backprop& backprop, std::span<const Events> inputs, Matrix d_input);

  // Counts the steps at which both ends of a synapse spiked. It overwrites SpikeGradient().
  void AddCoactivity(std::span<const Events> inputs, Floats& sums);

  std::span<const Events> AllSpikes(size_t records) const { return {spikes_.data(), records}; }

 private:
  size_t Slot(size_t record) const { return spikes_.size() > 1 ? record : 0; }

  size_t steps_;
  bool is_recurrent_;
  NeuronConstants constants_;
  Tensor input_;
  Tensor bias_;
  Tensor recurrent_;

  std::vector<Events> spikes_;
  MatrixBuffer margins_;
  MatrixBuffer gradient_;
  MatrixBuffer state_;  // Voltage, threshold rise.
  Floats zeros_;
};

}  // namespace neuropulse
