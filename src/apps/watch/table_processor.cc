#include "apps/watch/table_processor.h"

#include <utility>

#include "apps/watch/model_metrics.h"
#include "base/fail.h"
#include "incidents/classes.h"
#include "outputs/verdicts.h"
#include "pipeline/checkpoint.h"
#include "snn/inference/explainer.h"
#include "sources/logs/log_time.h"
#include "store/stored_forms.h"
#include "tables/srsran_reader.h"
#include "tables/table_reader.h"
#include "tables/table_records.h"

namespace neuropulse {

struct TableProcessor::Scoring {
  Scoring(Model given, TableProcessor& processor)
      : model(std::move(given)),
        metrics(model.data(), processor.hardware_, processor.service_.metrics.status()),
        scheduler(model.data(), {.threads = processor.service_.settings.threads},
                  [&processor](const Scored& scored) {
                    for (size_t i = 0; i < scored.verdicts.size(); ++i)
                      processor.Judge(scored.records[i], scored.verdicts[i]);
                  }) {}

  Model model;
  std::vector<std::string> names = AlertNames(model.data().schema);
  Explainer explainer{model.data(), EngineKind::kFast};
  ModelMetrics metrics;
  Scheduler scheduler;
};

// A table's columns, as one model finds them.
struct TableProcessor::Binding {
  std::string header;  // Empty for srsRAN's metrics.
  std::shared_ptr<TableLines> lines;
  std::shared_ptr<SrsranReader> metrics;
  std::shared_ptr<Table> table;
  std::unique_ptr<TableRecords> records;
  std::vector<size_t> subject;
  std::optional<size_t> time;

  std::string unfinished() const { return metrics ? metrics->unfinished() : ""; }
};

TableProcessor::TableProcessor(const ServiceContext& service)
    : service_(service),
      path_(service.settings.follow.front()),
      hardware_(LoadHardware(service.settings.hardware)),
      check_(path_, 1, 10),
      tracker_(service.settings.sensor, home_,
               [this](const IncidentState& state, IncidentStatus status) {
                 service_.outbox.Report(
                     {service_.settings.sensor, state.Summary(home_), {}, state.subject, status});
               }) {
  const WatchSettings& settings = service.settings;
  settings.ParseDecimal();
  for (const char* key : {"allow", "allow_list", "flows", "home", "memory"}) {
    if (settings.origins.contains(key))
      Fail("{}: {} is for traffic, and this model scores tables", settings.Where(key), key);
  }
}

TableProcessor::~TableProcessor() = default;

void TableProcessor::SetModel(const Model& model, const AllowList& /*allow*/) {
  if (model.is_traffic()) Fail("the model scores traffic, and the one before it tables");
  Status& status = service_.metrics.status();
  auto scoring = std::make_unique<Scoring>(model, *this);
  if (scoring_) Settle();
  if (scoring_) scoring->metrics.Continue(scoring_->metrics);
  if (binding_) binding_ = Rebind(*scoring, binding_->header, binding_->unfinished());
  scoring_ = std::move(scoring);
  if (!binding_) RetryHeader("");
  correlator_.SetBudget(model.data().settings.alerts.false_alarms);
  for (const std::string& name : scoring_->names) status.incidents.try_emplace(name);
}

std::unique_ptr<TableProcessor::Binding> TableProcessor::Bind(const Scoring& scoring,
                                                              const std::string& first_line,
                                                              size_t number) const {
  const WatchSettings& settings = service_.settings;
  const Schema& schema = scoring.model.data().schema;
  auto binding = std::make_unique<Binding>();
  binding->lines = std::make_shared<TableLines>(path_, first_line, number);
  if (first_line.empty() || BeginsJson(first_line)) {
    std::vector<std::string> names;
    for (const Feature& feature : schema.features) names.push_back(feature.name);
    if (std::ranges::none_of(names, IsSrsranField))
      Fail("{}: it is JSON, and the model has no column of srsRAN's metrics", path_);
    binding->table = binding->metrics = std::make_shared<SrsranReader>(binding->lines, names);
  } else {
    binding->header = first_line;
    binding->table = std::make_shared<TableReader>(binding->lines, settings.ParseDecimal());
  }
  const Table& table = *binding->table;
  binding->records = std::make_unique<TableRecords>(binding->table, schema);
  binding->subject = table.FindAll(settings.subject, "--subject");
  for (const char* name : {"pci", "rnti"}) {
    if (const auto column = table.Find(name); column && settings.subject.empty())
      binding->subject.push_back(*column);
  }
  for (const char* name : {"timestamp", "ts", "time"})
    binding->time = binding->time ? binding->time : table.Find(name);
  return binding;
}

// Brings a new binding to where an old one was, without a row.
std::unique_ptr<TableProcessor::Binding> TableProcessor::Rebind(
    const Scoring& scoring, const std::string& header, const std::string& unfinished) const {
  std::unique_ptr<Binding> binding = Bind(scoring, header, 1);
  binding->lines->Push(unfinished, 1);
  binding->table->Next();
  return binding;
}

void TableProcessor::RetryHeader(const std::string& unfinished) {
  try {
    if (header_) binding_ = Rebind(*scoring_, *header_, unfinished);
  } catch (const Error& error) {
    complaint_ = error.what();
  }
}

// Whether it names any of the model's columns.
bool TableProcessor::IsHeader(std::string_view line) const {
  try {
    const TableReader table(std::make_shared<TableLines>("", line, 1), Decimal::kAuto);
    return std::ranges::any_of(scoring_->model.data().schema.features, [&](const Feature& feature) {
      return table.Find(feature.name).has_value();
    });
  } catch (const Error&) {
    return false;
  }
}

bool TableProcessor::TryHeader(std::string_view line, size_t number) {
  if (binding_ && binding_->metrics && BeginsJson(line)) return false;
  Settle();  // The rows that wait are explained by their own binding.
  try {
    binding_ = Bind(*scoring_, std::string(line), number);
    header_ = binding_->header;
    complaint_.clear();
    return true;
  } catch (const Error& error) {
    // The rows below must not be read by the columns of an earlier file.
    const bool is_header = IsHeader(line);
    if (is_header) {
      binding_.reset();
      header_ = line;
    }
    if (is_header || (!binding_ && complaint_.empty())) complaint_ = error.what();
    return false;
  }
}

void TableProcessor::Take(std::string_view line, const std::string& /*file*/, size_t number) {
  if (Trim(line).empty()) return;
  // A file that was truncated under its writer has no header, and goes on with the one before.
  if ((std::exchange(is_first_line_, false) || !binding_) && TryHeader(line, number))
    return ScoreRows();
  if (!binding_) return service_.metrics.Drop(Loss::kBadLine, 1, complaint_);
  binding_->lines->Push(line, number);
  ScoreRows();
}

void TableProcessor::ScoreRows() {
  for (uint16_t label = 0;;) {
    try {
      if (!binding_->records->Next(scoring_->scheduler.Next(), label)) return;
      Submit();
    } catch (const Error& error) {
      check_.AddUnusable(error.what());
      service_.metrics.Drop(Loss::kBadLine, 1, error.what());
    }
  }
}

void TableProcessor::Submit() {
  constexpr size_t kLongestName = 64;
  Table& table = *binding_->table;
  std::string subject;
  for (const size_t column : binding_->subject) {
    subject +=
        fmt::format("{}{}={}", subject.empty() ? "" : " ", table.header().columns[column].name,
                    table.Text(column).substr(0, kLongestName));
  }
  CellReader cells(DecimalMark::kPoint);
  const std::optional<Microseconds> time =
      binding_->time ? ParseTime(table.Text(*binding_->time), cells) : std::nullopt;
  check_.AddUsable();
  waiting_.push_back({time ? *time : TimeOfDay(), std::move(subject), table.WhereIsRow()});
  scoring_->scheduler.Add();
}

void TableProcessor::Judge(std::span<const float> record, const Verdict& verdict) {
  const Waiting& row = waiting_.front();
  scoring_->metrics.Add(record, verdict);
  const auto explain = [&](IncidentState& incident) {
    incident.sample_row = row.where;
    incident.reasons.clear();
    for (const Reason& reason : scoring_->explainer.Explain(record, *binding_->records))
      incident.reasons.push_back(Phrase(reason));
  };
  correlator_.Add({row.time, row.subject, scoring_->names[verdict.class_id], verdict, explain});
  waiting_.pop_front();
}

void TableProcessor::Settle() { scoring_->scheduler.Flush(); }

void TableProcessor::Tick(Clock::time_point now) {
  Settle();
  tracker_.Tick(now, std::chrono::seconds(service_.settings.repeat));
  scoring_->metrics.Publish();
  Metrics& metrics = service_.metrics;
  metrics.status().open_incidents = tracker_.size();
  metrics.status().sensors = 1;
  const std::string what = "the columns of " + path_;
  binding_ || complaint_.empty() ? metrics.ClearHealthError(what)
                                 : metrics.SetHealthError(what, complaint_);
}

void TableProcessor::Finish() {
  Settle();
  tracker_.Flush();
}

void TableProcessor::Save(const PageSink& sink) {
  sink("rows", ToPage(correlator_.state()));
  SavePages(tracker_, sink);
}

void TableProcessor::LoadContext(const std::string& name, const Columns& page) {
  if (name == "rows") correlator_.state() = RowStateOf(page);
  LoadPage(name, page, tracker_);
}

void TableProcessor::Resume(Store& store) {
  store.LoadContext([&](const std::string& name, const Columns& page) { LoadContext(name, page); });
}

void TableProcessor::Import(const Pages& pages) {
  for (const auto& [name, page] : pages) LoadContext(name, page);
}

void TableProcessor::Save(FollowCursor& cursor, Store& /*store*/) {
  cursor.has_header = header_.has_value();
  cursor.header = header_.value_or("");
  cursor.unfinished = binding_ ? binding_->unfinished() : "";
  cursor.is_first_line = is_first_line_;
}

void TableProcessor::Load(const FollowCursor& cursor) {
  if (cursor.has_header) header_ = cursor.header;
  is_first_line_ = cursor.is_first_line;
  RetryHeader(cursor.unfinished);
}

}  // namespace neuropulse
