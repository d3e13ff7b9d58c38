#include "snn/model/spiking_layer.h"

#include <cmath>

#include "snn/kernels/matmul.h"
#include "snn/kernels/rowwise.h"

namespace neuropulse {

NeuronConstants ConstantsOf(const Settings& settings) {
  const Settings::Spiking& spiking = settings.spiking;
  return {
      .leak = static_cast<float>(std::exp(-spiking.dt_ms / spiking.tau_ms)),
      .threshold = 1,
      .threshold_jump = settings.ablation.fixed_threshold ? 0 : static_cast<float>(spiking.beta),
      .threshold_keep = static_cast<float>(1 - spiking.alpha),
      .sharpness = static_cast<float>(spiking.surrogate_alpha),
  };
}

SpikingLayer::SpikingLayer(const std::string& name, const Settings& settings, size_t inputs,
                           size_t neurons, Capacity capacity, Layout& layout)
    : steps_(settings.encoder.steps),
      is_recurrent_(settings.spiking.recurrent),
      constants_(ConstantsOf(settings)),
      input_(layout.AddMatrix(name + ".input", inputs, neurons, 1.2F, inputs)),
      bias_(layout.AddVector(name + ".bias", neurons, 0)),
      recurrent_(is_recurrent_
                     ? layout.AddMatrix(name + ".recurrent", neurons, neurons, 0.3F, neurons)
                     : Tensor()),
      spikes_(capacity.Slots(), Events(steps_, neurons)),
      margins_(capacity.Slots() * steps_, neurons),
      gradient_(capacity.BackwardRecords() * steps_, neurons),
      state_(2, neurons),
      zeros_(neurons) {}

void SpikingLayer::Forward(const Floats& weights, size_t record, const Events& input) {
  Events& spikes = spikes_[Slot(record)];
  const Matrix drive = margins_.Rows(Slot(record) * steps_, steps_);
  const Matrix state = state_.Zeros(2);
  const ConstMatrix recurrent = recurrent_.In(weights);
  SumRows(input, input_.In(weights), bias_.Vector(weights), drive);  // Eq. 4
  for (size_t t = 0; t < steps_; ++t) {
    if (is_recurrent_ && t > 0) AddRows(spikes.At(t - 1), recurrent, drive[t]);
    spikes.Close(t, StepNeurons(constants_, drive[t], state[0], state[1], spikes.Open(t)));
  }
}

void SpikingLayer::Backward(const Backprop& backprop, std::span<const Events> inputs,
                            Matrix d_input) {
  const size_t records = inputs.size();
  const ConstMatrix margins = margins_.Top(records * steps_);
  const Matrix gradient = SpikeGradient(records);
  ConstMatrix later{zeros_.data(), records, neurons(), 0};
  for (size_t t = steps_; t-- > 0;) {
    const Matrix now = gradient.Every(steps_, t);
    if (is_recurrent_ && t + 1 < steps_) {
      AddMatMul(later, recurrent_.TransposedIn(backprop.transposed), now);
    }
    StepNeuronsBackward(constants_, margins.Every(steps_, t), later, now);
    later = now;
  }
  for (size_t record = 0; record < records; ++record) {
    const ConstMatrix d_current = gradient.Rows(record * steps_, steps_);
    AddToRows(inputs[record], d_current, input_.In(backprop.gradients));
    AddRowSum(1, d_current, bias_.Vector(backprop.gradients));
    if (is_recurrent_) {
      AddToRows(spikes_[record], d_current.Rows(1, steps_ - 1), recurrent_.In(backprop.gradients));
    }
  }
  if (d_input.rows > 0) AddMatMul(gradient, input_.TransposedIn(backprop.transposed), d_input);
}

void SpikingLayer::AddCoactivity(std::span<const Events> inputs, Floats& sums) {
  for (size_t record = 0; record < inputs.size(); ++record) {
    const Matrix fired = gradient_.Zeros(steps_);
    for (size_t t = 0; t < steps_; ++t) {
      for (const uint32_t neuron : spikes_[record].At(t)) fired[t][neuron] = 1;
    }
    AddToRows(inputs[record], fired, input_.In(sums));
    if (is_recurrent_) AddToRows(spikes_[record], fired.Rows(1, steps_ - 1), recurrent_.In(sums));
  }
}

}  // namespace neuropulse
