#include "apps/watch/table_analyst.h"

#include <utility>

#include "apps/watch/model_metrics.h"
#include "base/fail.h"
#include "incidents/classes.h"
#include "outputs/eve.h"
#include "outputs/verdicts.h"
#include "snn/inference/explainer.h"
#include "sources/logs/log_time.h"
#include "tables/srsran_reader.h"
#include "tables/table_reader.h"
#include "tables/table_records.h"

namespace neuropulse {

struct TableAnalyst::Judge {
  Judge(Model given, const Hardware& hardware, Status& status)
      : model(std::move(given)), vitals(model.data(), hardware, status) {}

  Model model;
  std::vector<std::string> names = AlertNames(model.data().schema);
  Engine engine{model.data()};
  Explainer explainer{model.data(), EngineKind::kFast};
  MatrixBuffer record{1, model.data().schema.features.size()};
  ModelMetrics vitals;
};

// A table's columns, as one model finds them.
struct TableAnalyst::Binding {
  std::string header;  // Empty for srsRAN's metrics.
  std::shared_ptr<TableLines> lines;
  std::shared_ptr<SrsranReader> metrics;
  std::shared_ptr<Table> table;
  std::unique_ptr<TableRecords> records;
  std::vector<size_t> subject;
  std::optional<size_t> time;

  std::string unfinished() const { return metrics ? metrics->unfinished() : ""; }
};

TableAnalyst::TableAnalyst(const ServiceContext& service)
    : service_(service),
      hardware_(LoadHardware(service.settings.hardware)),
      episodes_(service.settings.sensor, std::chrono::seconds(service.settings.repeat),
                [this](const Episode& episode, bool is_update) {
                  service_.outbox.AddReport(
                      episode.class_name, is_update,
                      {ToEve(episode, {service_.settings.sensor, is_update}), episode.id});
                }) {
  const WatchSettings& settings = service.settings;
  settings.ParseDecimal();
  for (const char* key : {"allow", "allow_list", "flows"}) {
    if (settings.origins.contains(key))
      Fail("{}: {} is for traffic, and this model scores tables", settings.Where(key), key);
  }
}

TableAnalyst::~TableAnalyst() = default;

void TableAnalyst::SetModel(const Model& model, const AllowList& /*allow*/) {
  if (model.is_traffic()) Fail("the model scores traffic, and the one before it tables");
  Status& status = service_.metrics.status();
  auto judge = std::make_unique<Judge>(model, hardware_, status);
  if (judge_) judge->vitals.Continue(judge_->vitals);
  if (binding_) binding_ = Rebind(*judge, binding_->header, binding_->unfinished());
  judge_ = std::move(judge);
  if (!binding_) RetryHeader("");
  episodes_.SetBudget(model.data().settings.alerts.false_alarms);
  for (const std::string& name : judge_->names) status.incidents.try_emplace(name);
}

std::unique_ptr<TableAnalyst::Binding> TableAnalyst::Bind(const Judge& judge,
                                                          const std::string& first_line,
                                                          size_t number) const {
  const WatchSettings& settings = service_.settings;
  const Schema& schema = judge.model.data().schema;
  auto binding = std::make_unique<Binding>();
  binding->lines = std::make_shared<TableLines>(settings.follow, first_line, number);
  if (first_line.empty() || BeginsJson(first_line)) {
    std::vector<std::string> names;
    for (const Feature& feature : schema.features) names.push_back(feature.name);
    if (std::ranges::none_of(names, IsSrsranField))
      Fail("{}: it is JSON, and the model has no column of srsRAN's metrics", settings.follow);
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
std::unique_ptr<TableAnalyst::Binding> TableAnalyst::Rebind(const Judge& judge,
                                                            const std::string& header,
                                                            const std::string& unfinished) const {
  std::unique_ptr<Binding> binding = Bind(judge, header, 1);
  binding->lines->Push(unfinished, 1);
  binding->table->Next();
  return binding;
}

void TableAnalyst::RetryHeader(const std::string& unfinished) {
  try {
    if (header_) binding_ = Rebind(*judge_, *header_, unfinished);
  } catch (const Error& error) {
    complaint_ = error.what();
  }
}

// Whether it names any of the model's columns.
bool TableAnalyst::IsHeader(std::string_view line) const {
  try {
    const TableReader table(std::make_shared<TableLines>("", line, 1), Decimal::kAuto);
    return std::ranges::any_of(judge_->model.data().schema.features, [&](const Feature& feature) {
      return table.Find(feature.name).has_value();
    });
  } catch (const Error&) {
    return false;
  }
}

bool TableAnalyst::TryHeader(std::string_view line, size_t number) {
  if (binding_ && binding_->metrics && BeginsJson(line)) return false;
  try {
    binding_ = Bind(*judge_, std::string(line), number);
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

void TableAnalyst::Take(std::string_view line, const std::string& /*file*/, size_t number) {
  if (Trim(line).empty()) return;
  // A file that was truncated under its writer has no header, and goes on with the one before.
  if ((std::exchange(is_first_line_, false) || !binding_) && TryHeader(line, number))
    return ScoreRows();
  if (!binding_) return service_.metrics.Drop(Loss::kBadLine, 1, complaint_);
  binding_->lines->Push(line, number);
  ScoreRows();
}

void TableAnalyst::ScoreRows() {
  for (uint16_t label = 0;;) {
    try {
      if (!binding_->records->Next(judge_->record.Rows(0, 1)[0], label)) return;
      ScoreRow();
    } catch (const Error& error) {
      service_.metrics.Drop(Loss::kBadLine, 1, error.what());
    }
  }
}

void TableAnalyst::ScoreRow() {
  constexpr size_t kLongestName = 64;
  Table& table = *binding_->table;
  const ConstMatrix record = judge_->record.Top(1);
  Verdict verdict;
  judge_->engine.Score(record, {&verdict, 1});
  judge_->vitals.Add(record[0], verdict);
  std::string subject;
  for (const size_t column : binding_->subject) {
    subject +=
        fmt::format("{}{}={}", subject.empty() ? "" : " ", table.header().columns[column].name,
                    table.Text(column).substr(0, kLongestName));
  }
  CellReader cells(DecimalMark::kPoint);
  const std::optional<Microseconds> time =
      binding_->time ? ParseTime(table.Text(*binding_->time), cells) : std::nullopt;
  const auto explain = [&](Episode& episode) {
    episode.where = table.WhereIsRow();
    episode.reasons.clear();
    for (const Reason& reason : judge_->explainer.Explain(record[0], *binding_->records))
      episode.reasons.push_back(Phrase(reason));
  };
  episodes_.Add(
      {time ? *time : TimeOfDay(), subject, judge_->names[verdict.class_id], verdict, explain});
}

void TableAnalyst::Tick(Clock::time_point now) {
  episodes_.Tick(now);
  judge_->vitals.Publish();
  Metrics& metrics = service_.metrics;
  metrics.status().open_incidents = episodes_.open();
  metrics.status().sensors = 1;
  const std::string what = "the content of " + service_.settings.follow;
  binding_ || complaint_.empty() ? metrics.ClearHealthError(what)
                                 : metrics.SetHealthError(what, complaint_);
}

void TableAnalyst::Save(Saver& saver) {
  saver(header_, binding_ ? binding_->unfinished() : "", is_first_line_, episodes_);
}

void TableAnalyst::Load(Loader& loader) {
  std::string unfinished;
  loader(header_, unfinished, is_first_line_, episodes_);
  RetryHeader(unfinished);
}

}  // namespace neuropulse
