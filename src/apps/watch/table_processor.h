#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/watch/follower.h"
#include "incidents/row_correlator.h"
#include "telemetry/content_check.h"

namespace neuropulse {

// Scores the rows of a growing table: delimited text under a header, or srsRAN's metrics.
class TableProcessor final : public Processor, public LineParsing {
 public:
  explicit TableProcessor(const ServiceContext& service);
  ~TableProcessor() override;

  void SetModel(const Model& model, const AllowList& allow) override;
  void Tick(Clock::time_point now) override;
  void Resume(Store& store) override;
  void Import(const Pages& pages) override;
  void Finish() override;
  void Settle() override;
  void Save(const PageSink& sink) override;

  std::string_view kind() const override { return "table"; }
  void StartFile() override { is_first_line_ = true; }
  void Take(std::string_view line, const std::string& file, size_t number) override;
  void Review(Clock::time_point /*now*/) override { check_.Publish(service_.metrics); }
  void Save(FollowCursor& cursor, Store& store) override;
  void Load(const FollowCursor& cursor) override;

 private:
  struct Scoring;
  struct Binding;
  // Of a row that waits for its verdict.
  struct Waiting {
    Microseconds time;
    std::string subject;
    std::string where;
  };

  std::unique_ptr<Binding> Bind(const Scoring& scoring, const std::string& first_line,
                                size_t number) const;
  std::unique_ptr<Binding> Rebind(const Scoring& scoring, const std::string& header,
                                  const std::string& unfinished) const;
  bool IsHeader(std::string_view line) const;
  bool TryHeader(std::string_view line, size_t number);
  void RetryHeader(const std::string& unfinished);
  void ScoreRows();
  void Submit();
  void Judge(std::span<const float> record, const Verdict& verdict);
  void LoadContext(const std::string& name, const Columns& page);

  ServiceContext service_;
  const std::string& path_;
  Hardware hardware_;
  std::unique_ptr<Scoring> scoring_;
  std::unique_ptr<Binding> binding_;
  std::optional<std::string> header_;  // The latest, whether or not the model fits it.
  std::string complaint_;              // Why there is no binding.
  bool is_first_line_ = false;
  ContentCheck check_;
  std::deque<Waiting> waiting_;
  HomeNetworks home_;
  IncidentTracker tracker_;
  RowCorrelator correlator_{tracker_};
};

}  // namespace neuropulse
