#include "snn/model/model_file.h"

#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "io/crc.h"
#include "io/input_file.h"
#include "io/json.h"
#include "io/safetensors.h"
#include "snn/model/settings.h"
#include "snn/model/state_file.h"
#include "snn/model/tensor_file.h"

namespace neuropulse {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Feature, name, categorical, categories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSummary, seed, class_rows, validation_rows, rounds,
                                   records_seen, validation_accuracy, validation_macro_f1)

namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 30;
constexpr std::string_view kFormat = "neuropulse";
constexpr std::string_view kChecksumKey = R"("checksum":")";
constexpr std::string_view kBlankChecksum = "00000000";

// Quotes inside JSON strings are escaped, so the first match is the key itself.
size_t ChecksumOffset(std::string_view bytes) {
  const size_t key = bytes.find(kChecksumKey);
  if (key == std::string_view::npos) Fail("it has no checksum");
  return key + kChecksumKey.size();
}

// CRC-32 of the whole file, with the checksum's own digits read as zeros.
std::string Checksum(std::string_view bytes) {
  const size_t offset = ChecksumOffset(bytes);
  const size_t rest = std::min(bytes.size(), offset + kBlankChecksum.size());
  uint32_t crc = 0;
  for (const auto part : {bytes.substr(0, offset), kBlankChecksum, bytes.substr(rest)})
    crc = Crc32(part, crc);
  return fmt::format("{:08x}", crc);
}

std::string KnotsName(size_t feature) { return fmt::format("encoder.{}.knots", feature); }

std::string CutsName(size_t feature) { return fmt::format("encoder.{}.cuts", feature); }

Schema ReadSchema(const Safetensors& file) {
  Schema schema{.features = ParseJson(file.Text("columns")),
                .label = file.Text("label"),
                .classes = ParseJson(file.Text("classes")),
                .input = file.Text("input")};
  if (schema.features.empty() || schema.features.size() > kMaxFeatures ||
      schema.classes.size() < 2 || schema.classes.size() > kMaxClasses ||
      std::ranges::any_of(schema.features,
                          [](const Feature& f) { return f.categories.size() > kMaxCategories; })) {
    Fail("its number of columns, categories or classes is out of range");
  }
  return schema;
}

Cuts ReadCuts(const Safetensors& file, size_t feature, size_t most_intervals) {
  Cuts cuts = file.Values<Code>(CutsName(feature));
  if (!cuts.empty() && (cuts.size() >= most_intervals || cuts.front() <= kFirstInside ||
                        cuts.back() >= kFirstAbove ||
                        std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end())) {
    Fail("tensor '{}' does not part the range into intervals", CutsName(feature));
  }
  return cuts;
}

Encoder ReadEncoder(const Safetensors& file, const Schema& schema,
                    const Settings::Encoder& settings) {
  std::vector<Cuts> cuts(schema.features.size());
  std::vector<Scale> scales(schema.features.size());
  for (size_t feature = 0; feature < scales.size(); ++feature) {
    if (schema.features[feature].categorical) continue;
    std::vector<float> knots = ReadFinite(file, KnotsName(feature));
    if (knots.empty() || std::ranges::adjacent_find(knots, std::greater_equal()) != knots.end()) {
      Fail("the values of tensor '{}' do not rise", KnotsName(feature));
    }
    scales[feature] = Scale(std::move(knots));
    cuts[feature] = ReadCuts(file, feature, settings.intervals);
  }
  return {settings, schema.features, std::move(scales), std::move(cuts)};
}

Floats ReadWeights(const Safetensors& file, const Layout& layout) {
  for (const Tensor& tensor : layout.tensors()) CheckShape(file, tensor.name, ShapeOf(tensor));
  Floats weights(layout.size());
  for (const Tensor& tensor : layout.tensors()) {
    tensor.Unpack(ReadFinite(file, tensor.name), weights);
  }
  return weights;
}

void CheckEnvelope(const Safetensors& file, std::string_view bytes) {
  if (!file.HasText("format") || file.Text("format") != kFormat) {
    Fail("it is a safetensors file, but not from NeuroPulse");
  }
  const std::string& text = file.Text("format_version");
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version > kFormatVersion) {
    Fail("its format version {} is newer than this program's {}; upgrade NeuroPulse", version,
         kFormatVersion);
  }
  if (file.Text("checksum") != Checksum(bytes)) {
    Fail("its checksum does not match, so it was altered or damaged");
  }
  if (version < kOneNetworkVersion)
    Fail("its format version '{}' is not known; train it again", text);
}

}  // namespace

ModelData FromTensors(const Safetensors& file) {
  const Settings settings = ParseSettings(file.Text("settings"), "settings");
  const Schema schema = ReadSchema(file);
  ModelData model{.settings = settings,
                  .schema = schema,
                  .encoder = ReadEncoder(file, schema, settings.encoder),
                  .weights = {},
                  .training = ParseJson(file.Text("training"))};
  if (model.training.class_rows.size() != schema.classes.size()) {
    Fail("its row counts do not match its classes");
  }
  model.weights = ReadWeights(file, model.MakeNetwork().layout());
  ReadState(file, model);
  return model;
}

void WriteChecksum(std::string& bytes) {
  bytes.replace(ChecksumOffset(bytes), kBlankChecksum.size(), Checksum(bytes));
}

Safetensors ToTensors(const ModelData& model) {
  Safetensors file;
  file.SetText("settings", ToToml(model.settings));
  file.SetText("columns", nlohmann::json(model.schema.features).dump());
  file.SetText("input", model.schema.input);
  file.SetText("label", model.schema.label);
  file.SetText("classes", nlohmann::json(model.schema.classes).dump());
  file.SetText("training", nlohmann::json(model.training).dump());
  for (size_t feature = 0; feature < model.encoder.features(); ++feature) {
    if (model.schema.features[feature].categorical) continue;
    const std::vector<float>& knots = model.encoder.scales()[feature].knots();
    const Cuts& cuts = model.encoder.cuts()[feature];
    file.Add<float>(KnotsName(feature), {knots.size()}, knots);
    file.Add<Code>(CutsName(feature), {cuts.size()}, cuts);
  }
  const Network network = model.MakeNetwork();
  for (const Tensor& tensor : network.layout().tensors()) {
    file.Add<float>(tensor.name, ShapeOf(tensor), tensor.Packed(model.weights));
  }
  WriteState(model, file);
  return file;
}

std::string SerializeModel(const ModelData& model, const MoreTensors& add) {
  Safetensors file = ToTensors(model);
  file.SetText("format", kFormat);
  file.SetText("format_version", std::to_string(add ? kFormatVersion : kOneNetworkVersion));
  file.SetText("checksum", kBlankChecksum);
  if (add) add(file);
  std::string bytes = file.Serialize();
  WriteChecksum(bytes);
  return bytes;
}

ModelData ParseModel(std::string_view bytes, std::string_view name, const MoreTensors& read) {
  try {
    Safetensors file = Safetensors::Parse(bytes);
    CheckEnvelope(file, bytes);
    if (read) read(file);
    return FromTensors(file);
  } catch (const Error& error) {
    Fail("{}: cannot load the model: {}", name, error.what());
  } catch (const nlohmann::json::exception& error) {
    Fail("{}: cannot load the model: its metadata is damaged: {}", name, error.what());
  }
}

ModelData ReadModel(const std::string& path, const MoreTensors& read) {
  InputFile file(path);
  std::string bytes;
  // Reading stops early for a file of another kind, which may be huge.
  while (file.Append(bytes, size_t{1} << 16) && Safetensors::CouldStart(bytes)) {
    if (bytes.size() > kMaxFileBytes) Fail("{}: a model file is limited to 1 GiB", file.name());
  }
  return ParseModel(bytes, file.name(), read);
}

}  // namespace neuropulse
