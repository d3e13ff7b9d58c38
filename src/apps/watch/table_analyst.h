#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/watch/follower.h"
#include "incidents/episodes.h"

namespace neuropulse {

// Scores the rows of a growing table: delimited text under a header, or srsRAN's metrics.
class TableAnalyst final : public Analyst, public LineReading {
 public:
  explicit TableAnalyst(const ServiceContext& service);
  ~TableAnalyst() override;

  void SetModel(const Model& model, const AllowList& allow) override;
  void Tick(Clock::time_point now) override;
  void Flush() override { episodes_.Flush(); }

  std::string_view kind() const override { return "table"; }
  void StartFile() override { is_first_line_ = true; }
  void Take(std::string_view line, const std::string& file, size_t number) override;
  void Save(Saver& saver) override;
  void Load(Loader& loader) override;

 private:
  struct Judge;
  struct Binding;

  std::unique_ptr<Binding> Bind(const Judge& judge, const std::string& first_line,
                                size_t number) const;
  std::unique_ptr<Binding> Rebind(const Judge& judge, const std::string& header,
                                  const std::string& unfinished) const;
  bool IsHeader(std::string_view line) const;
  bool TryHeader(std::string_view line, size_t number);
  void RetryHeader(const std::string& unfinished);
  void ScoreRows();
  void ScoreRow();

  ServiceContext service_;
  Hardware hardware_;
  std::unique_ptr<Judge> judge_;
  std::unique_ptr<Binding> binding_;
  std::optional<std::string> header_;  // The latest, whether or not the model fits it.
  std::string complaint_;              // Why there is no binding.
  bool is_first_line_ = false;
  Episodes episodes_;
};

}  // namespace neuropulse
