// Encoded, labelled records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/records.h"
#include "snn/model/encoder.h"

namespace neuropulse {

struct Examples {
  size_t features = 0;
  std::vector<Code> codes = {};  // [records, features]
  std::vector<uint16_t> labels = {};
  std::vector<float> counts = {};  // How many rows of the input each record stands for.

  size_t size() const { return labels.size(); }
  Codes Rows(size_t first, size_t count) const {
    return {codes.data() + first * features, count, features, features};
  }
  std::span<const Code> operator[](size_t row) const { return Rows(row, 1)[0]; }
  // A record as the key of a hash table.
  std::string_view Bytes(size_t row) const {
    return {reinterpret_cast<const char*>((*this)[row].data()), features * sizeof(Code)};
  }

  double TotalCount() const;

  void Clear();
  void Append(const Examples& from, size_t row);
  void Append(const Examples& from);
  Examples OfClass(uint16_t label) const;

  bool operator==(const Examples&) const = default;
};

Examples EncodeRows(const Encoder& encoder, const Dataset& data, std::span<const uint32_t> rows,
                    ThreadPool& pool);

std::vector<std::vector<uint32_t>> RowsByClass(std::span<const uint16_t> labels, size_t classes);

}  // namespace neuropulse
