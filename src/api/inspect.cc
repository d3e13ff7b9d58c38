#include "neuropulse/inspect.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "neuropulse/input.h"
#include "snn/inference/engine.h"
#include "snn/inference/integer_network.h"
#include "snn/model/settings.h"
#include "snn/model/tensor_file.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

// Arrays that grow by one record at a time. Every record fills the same ones, in the same order.
template <typename T>
class Recorder {
 public:
  // `expected` records get their room at once. It may be 0.
  explicit Recorder(size_t expected) : expected_(expected) {}

  // Zeros of that shape, valid until the next call.
  std::span<T> Add(const std::string& name, std::initializer_list<size_t> shape) {
    constexpr size_t kMostValues = size_t{1} << 31;
    size_t size = 1;
    for (const size_t extent : shape) size *= extent;
    if (next_ == arrays_.size()) {
      arrays_.push_back({name, {0}});
      arrays_.back().shape.insert(arrays_.back().shape.end(), shape);
      record_values_ += size;
    }
    Array<T>& array = arrays_[next_++];
    const size_t records = std::max(expected_, ++array.shape[0]);
    if (records * record_values_ > kMostValues) {
      Fail("the result for {} records would be over the limit of {} values; pass fewer at a time",
           Count(records), Count(kMostValues));
    }
    array.values.reserve(expected_ * size);
    array.values.resize(array.values.size() + size);
    return std::span(array.values).last(size);
  }

  void EndRecord() { next_ = 0; }
  Arrays<T> Take() { return std::move(arrays_); }

 private:
  size_t expected_;
  Arrays<T> arrays_;
  size_t next_ = 0;
  size_t record_values_ = 0;
};

// Calls visit(codes, recorder) for each record.
template <typename T, typename Visitor>
Arrays<T> RecordEach(const ModelData& model, const Input& input, const ProgressCallback& progress,
                     const Visitor& visit) {
  TableRecords source(input, model.schema, TableRecords::kUnlabelled, progress);
  std::vector<float> record(model.encoder.features());
  std::vector<Code> codes(record.size());
  Recorder<T> recorder(input.frame != nullptr ? input.frame->rows : 0);
  for (uint16_t label = 0; source.Next(record, label); recorder.EndRecord()) {
    model.encoder.Encode(record, codes);
    visit(codes, recorder);
  }
  return recorder.Take();
}

// Calls mark(value) for each spike. A layer has a value for each neuron, or for each at each step.
template <typename T, typename Marker>
Arrays<T> RecordSpikes(const ModelData& model, const Input& input, const ProgressCallback& progress,
                       bool by_step, const Marker& mark) {
  const std::vector<size_t>& layers = model.settings.spiking.layers;
  const std::vector<std::string> names = Modules(layers.size()).Names();
  const size_t steps = model.settings.encoder.steps;
  IntegerNetwork network(model, {});
  return RecordEach<T>(
      model, input, progress, [&](std::span<const Code> codes, Recorder<T>& recorder) {
        network.Run(codes);
        for (size_t i = 0; i <= layers.size(); ++i) {
          const size_t neurons = i == 0 ? model.encoder.neurons() : layers[i - 1];
          const std::span<T> values = by_step ? recorder.Add(names[i], {steps, neurons})
                                              : recorder.Add(names[i], {neurons});
          const SpikeBits& bits = i == 0 ? network.input().bits : network.spikes(i - 1);
          for (size_t t = 0; t < steps; ++t) {
            bits.ForEach(t, [&](size_t channel) {
              mark(values[(by_step ? t * neurons : 0) +
                          (i == 0 ? network.input().neurons[channel] : channel)]);
            });
          }
        }
      });
}

// Calls visit(name, block, recorder) for each block of attention of each record.
template <typename Visitor>
Arrays<float> RecordBlocks(const ModelData& model, const Input& input,
                           const ProgressCallback& progress, const Visitor& visit) {
  const std::vector<std::string> names = Modules(model.settings.spiking.layers.size()).Names();
  IntegerNetwork network(model, {});
  const std::vector<IntegerTransformer::Block> blocks = network.AttentionBlocks();
  return RecordEach<float>(model, input, progress,
                           [&](std::span<const Code> codes, Recorder<float>& recorder) {
                             network.Run(codes);
                             for (const IntegerTransformer::Block& block : blocks)
                               visit(names[block.module], block, recorder);
                           });
}

}  // namespace

Arrays<uint8_t> Spikes(const Model& model, const Input& input, const ProgressCallback& progress) {
  return RecordSpikes<uint8_t>(model.data(), input, progress, true,
                               [](uint8_t& value) { value = 1; });
}

Arrays<float> FiringRates(const Model& model, const Input& input,
                          const ProgressCallback& progress) {
  const float share = 1 / static_cast<float>(model.data().settings.encoder.steps);
  return RecordSpikes<float>(model.data(), input, progress, false,
                             [&](float& rate) { rate += share; });
}

Arrays<float> AttentionWeights(const Model& model, const Input& input,
                               const ProgressCallback& progress) {
  const size_t tokens = TokenCount(model.data().settings);
  TokenBuffer unused(model.data().settings.attention.width, tokens);
  return RecordBlocks(model.data(), input, progress,
                      [&](const std::string& name, const auto& block, Recorder<float>& recorder) {
                        block.attention.Run(
                            block.qkv, unused.Zeros(),
                            recorder.Add(name, {block.attention.heads(), tokens, tokens}));
                      });
}

Arrays<float> AttentionInputs(const Model& model, const Input& input,
                              const ProgressCallback& progress) {
  const size_t tokens = TokenCount(model.data().settings);
  const size_t width = model.data().settings.attention.width;
  return RecordBlocks(
      model.data(), input, progress,
      [&](const std::string& name, const auto& block, Recorder<float>& recorder) {
        const size_t heads = block.attention.heads();
        const size_t size = width / heads;
        const std::span<float> values = recorder.Add(name, {3, heads, tokens, size});
        for (size_t row = 0; row < 3 * width; ++row) {
          for (size_t token = 0; token < tokens; ++token)
            values[(row / size * tokens + token) * size + row % size] = block.qkv[row][token];
        }
      });
}

Arrays<double> OperationCounts(const Model& model, const Input& input, bool with_exits,
                               const ProgressCallback& progress) {
  Engine engine(model.data(), with_exits ? EngineKind::kFast : EngineKind::kFull);
  Workload workload;
  engine.CountInto(&workload);
  return RecordEach<double>(
      model.data(), input, progress, [&](std::span<const Code> codes, Recorder<double>& recorder) {
        Verdict verdict;
        engine.Score(Codes{codes.data(), 1, codes.size(), codes.size()}, {&verdict, 1});
        for (auto& [name, done] : workload.modules) {
          const std::array counts = {done.spikes, done.neuron_updates, done.effective_acs,
                                     done.effective_macs, done.dense};
          std::ranges::copy(counts, recorder.Add(name, {counts.size()}).begin());
          done = {};
        }
      });
}

Arrays<float> Tensors(const Model& model, TensorKind kind) {
  const ModelData& data = model.data();
  const std::array all = {&data.weights, &data.importance.hebbian, &data.importance.fisher,
                          &data.importance.path};
  const Network network = data.MakeNetwork();
  Arrays<float> arrays;
  for (const Tensor& tensor : network.layout().tensors())
    arrays.push_back(
        {tensor.name, ShapeOf(tensor), tensor.Packed(*all[static_cast<size_t>(kind)])});
  return arrays;
}

}  // namespace neuropulse
