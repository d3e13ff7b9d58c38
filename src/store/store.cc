#include "store/store.h"

#include <algorithm>
#include <chrono>

#include "base/clock.h"
#include "base/stable_hash.h"
#include "incidents/wording.h"
#include "store/compression.h"
#include "store/database.h"
#include "store/lessons.h"
#include "store/stored_context.h"
#include "store/stored_forms.h"

namespace neuropulse {
namespace {

using Row = SQLite::Statement;

// The numbers of locks, above those of pipelines and lessons.
constexpr int64_t kDetectLock = int64_t{1} << 41;
constexpr int64_t kSourceLocks = int64_t{1} << 42;

int64_t Now() { return TimeOfDay().count(); }
uint64_t WholeAt(Row& row, int column) { return row.getColumn(column).getInt64(); }
std::string TextAt(Row& row, int column) { return row.getColumn(column).getString(); }

}  // namespace

// A service must go on after damage, and a command can ask its user.
Store::Store(const StoreOptions& options, std::span<const Source> sources)
    : options_(options),
      database_(std::make_unique<Database>(options.folder,
                                           sources.empty() ? Database::Warn() : options.warn)) {
  Transact([&] {
    if (!sources.empty()) {
      Claim(sources);
    } else if (!database_->TryLock(kDetectLock) || !database_->TryLock(0)) {
      Fail(
          "{}: another detect or watch is using it; wait for that, or name another folder with "
          "--state",
          file());
    }
    if (options.retention_days)
      database_->Run("UPDATE limits SET retention_days = ?", *options.retention_days);
    if (options.most_bytes) database_->Run("UPDATE limits SET most_bytes = ?", *options.most_bytes);
  });
}

Store::~Store() = default;

const std::string& Store::file() const { return database_->file(); }

void Store::Warn(const std::string& text) const {
  if (options_.warn) options_.warn(text);
}

void Store::Transact(const std::function<void()>& work) { database_->Transact(work); }

void Store::Claim(std::span<const Source> sources) {
  std::vector<int64_t> wanted;
  for (const Source& source : sources) {
    if (source.is_exclusive &&
        !database_->TryLock(kSourceLocks + static_cast<int64_t>(StableHash(source.name) >> 8)))
      Fail(
          "{}: another watch follows the same file with this state; name another folder with "
          "--state",
          file());
    database_->Query(
        "SELECT pipeline FROM cursors WHERE source = ? ORDER BY 1",
        [&](Row& row) { wanted.push_back(row.getColumn(0).getInt64()); }, source.name);
  }
  if (std::ranges::any_of(sources, &Source::is_of_site)) wanted.push_back(0);
  std::optional<int64_t> taken;
  for (size_t i = 0; i < wanted.size() && !taken; ++i) {
    if (wanted[i] == 0 && database_->IsLocked(kDetectLock))
      Fail("{}: a detect is using it; try again when that has ended", file());
    if (database_->TryLock(wanted[i])) taken = wanted[i];
  }
  for (int64_t number = 1; !taken; ++number) {
    if (database_->Number("SELECT count(*) FROM cursors WHERE pipeline = ?", number) == 0 &&
        database_->TryLock(number))
      taken = number;
  }
  pipeline_ = *taken;
  for (const Source& source : sources) {
    if (source.is_exclusive)
      database_->Run("UPDATE cursors SET pipeline = ? WHERE source = ?", pipeline_, source.name);
    database_->Run("INSERT OR IGNORE INTO cursors VALUES (?, ?, '')", pipeline_, source.name);
  }
}

std::string Store::Cursor(const std::string& source) {
  std::string position;
  database_->Query(
      "SELECT position FROM cursors WHERE pipeline = ? AND source = ?",
      [&](Row& row) { position = TextAt(row, 0); }, pipeline_, source);
  return position;
}

void Store::PutCursor(const std::string& source, const std::string& position) {
  database_->Run("REPLACE INTO cursors VALUES (?, ?, ?)", pipeline_, source, position);
}

size_t Store::PutContext(const std::function<void(const PageSink&)>& save) {
  const size_t most_bytes = database_->Number("SELECT most_bytes FROM limits");
  size_t bytes = 0;
  size_t pages = 0;
  bool is_cut = false;
  database_->Run("DELETE FROM context WHERE pipeline = ?", pipeline_);
  save([&](const std::string& name, const Columns& page) {
    is_cut |= bytes > most_bytes / 2;
    if (is_cut) return;
    for (const auto& [field, column] : page) {
      const std::string frame = Compress(column);
      bytes += frame.size();
      database_->Run("INSERT INTO context VALUES (?, ?, ?, ?, ?, ?)", pipeline_, pages, name, field,
                     Now(), Database::Blob{frame});
    }
    ++pages;
  });
  if (is_cut)
    Warn(file() + ": it has no room for all that is known of the hosts; raise --state-size");
  return bytes;
}

void Store::LoadContext(const PageSink& sink) { ReadContext(*database_, pipeline_, "*", sink); }

ReadHistory Store::LoadHistory() { return ReadMarks(*database_, pipeline_); }

void Store::PutMarks(const std::unordered_set<uint64_t>& marks) {
  for (const uint64_t mark : marks)
    database_->Run("REPLACE INTO read_marks VALUES (?, ?, ?)", pipeline_, mark, Now());
}

void Store::DeleteMark(uint64_t mark) {
  database_->Run("DELETE FROM read_marks WHERE pipeline = ? AND mark = ?", pipeline_, mark);
}

void Store::PutIncident(const StoredIncident& stored) {
  const Incident& incident = stored.incident;
  const auto host = [&](const Party& party) {
    return incident.has_hosts() ? party.address.ToString() : "";
  };
  const bool is_reported = stored.is_reported || FindReported(incident.id).has_value();
  database_->Run("DELETE FROM incidents WHERE pipeline = ? AND id = ?", pipeline_, incident.id);
  database_->Run("INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 pipeline_, incident.id, stored.sensor, incident.class_name,
                 stored.status == IncidentStatus::kClosed ? "closed" : "open",
                 DirectionName(incident.direction), incident.severity, host(incident.suspect),
                 host(incident.target), incident.first.count(), incident.last.count(),
                 incident.flows, stored.subject, is_reported, Now(), DetailsJson(incident));
  for (size_t i = 0; i < stored.samples.size(); ++i) {
    database_->Run("INSERT INTO samples VALUES (?, ?, ?, ?, ?)", pipeline_, incident.id, i,
                   FlowJson(stored.samples[i].flow), FeaturesJson(stored.samples[i].features));
  }
}

std::optional<Store::Reported> Store::FindReported(uint64_t id) {
  std::optional<Reported> reported;
  database_->Query(
      "SELECT last_seen, flows, status FROM incidents WHERE pipeline = ? AND id = ? AND "
      "is_reported",
      [&](Row& row) {
        reported = {Microseconds(WholeAt(row, 0)), WholeAt(row, 1), TextAt(row, 2) == "closed"};
      },
      pipeline_, id);
  return reported;
}

std::vector<IncidentTracker::Handover> Store::Handovers(const std::string& sensor) {
  std::vector<IncidentTracker::Handover> all;
  database_->Query(
      "SELECT subject, id, last_seen / 1000000 FROM incidents "
      "WHERE pipeline = ? AND sensor = ? AND status = 'open' AND is_reported",
      [&](Row& row) {
        all.push_back({static_cast<uint32_t>(WholeAt(row, 0)), WholeAt(row, 1),
                       std::chrono::seconds(WholeAt(row, 2))});
      },
      pipeline_, sensor);
  return all;
}

void Store::PutReport(const Report& report) {
  database_->Run("REPLACE INTO reports VALUES (?, ?, ?, ?, ?)", pipeline_, report.number,
                 report.incident, Now(), report.line);
}

std::vector<Store::Report> Store::ReportsAfter(uint64_t number, size_t most) {
  std::vector<Report> reports;
  database_->Query(
      "SELECT number, incident, line FROM reports WHERE pipeline = ? AND number > ? ORDER BY 1 "
      "LIMIT ?",
      [&](Row& row) { reports.push_back({WholeAt(row, 0), WholeAt(row, 1), TextAt(row, 2)}); },
      pipeline_, number, most);
  return reports;
}

uint64_t Store::LastReport() {
  return std::max(
      database_->Number("SELECT max(number) FROM reports WHERE pipeline = ?", pipeline_),
      database_->Number("SELECT max(delivered) FROM outputs WHERE pipeline = ?", pipeline_));
}

Store::Deliveries Store::LoadDeliveries() {
  Deliveries deliveries;
  database_->Query(
      "SELECT name, delivered FROM outputs WHERE pipeline = ?",
      [&](Row& row) { deliveries[TextAt(row, 0)] = WholeAt(row, 1); }, pipeline_);
  return deliveries;
}

void Store::PutDeliveries(const Deliveries& deliveries) {
  database_->Run("DELETE FROM outputs WHERE pipeline = ?", pipeline_);
  for (const auto& [name, number] : deliveries)
    database_->Run("INSERT INTO outputs VALUES (?, ?, ?)", pipeline_, name, number);
  database_->Run(
      "DELETE FROM reports WHERE pipeline = ?1 AND number <= "
      "(SELECT min(delivered) FROM outputs WHERE pipeline = ?1)",
      pipeline_);
}

std::string Store::SiteModel() { return SiteModelFile(*database_); }

// Ages are by the machine's clock, so that the incidents of an old recording are kept too.
void Store::Prune() {
  const int64_t oldest =
      Now() -
      Microseconds(std::chrono::days(database_->Number("SELECT retention_days FROM limits")))
          .count();
  for (const char* table : {"incidents", "reports", "read_marks", "context"})
    database_->Run(fmt::format("DELETE FROM {} WHERE stored_at < ?", table).c_str(), oldest);

  const auto is_too_large = [&] {
    const int64_t pages =
        database_->Number("PRAGMA page_count") - database_->Number("PRAGMA freelist_count");
    return pages * database_->Number("PRAGMA page_size") >
           database_->Number("SELECT most_bytes FROM limits");
  };
  size_t deleted = 0;
  for (const char* sql :
       {"DELETE FROM incidents WHERE rowid IN (SELECT rowid FROM incidents "
        "WHERE status = 'closed' AND direction = 'inbound' ORDER BY stored_at LIMIT 64)",
        "DELETE FROM incidents WHERE rowid IN (SELECT rowid FROM incidents "
        "WHERE status = 'closed' ORDER BY stored_at LIMIT 64)",
        "DELETE FROM reports WHERE rowid IN (SELECT rowid FROM reports ORDER BY stored_at LIMIT "
        "64)",
        "DELETE FROM incidents WHERE rowid IN (SELECT rowid FROM incidents ORDER BY stored_at "
        "LIMIT 64)"}) {
    for (size_t count = 1; count > 0 && is_too_large(); deleted += count)
      count = database_->Run(sql);
  }
  if (deleted > 0)
    Warn(fmt::format(
        "{}: it has reached --state-size, so its oldest {} incidents or reports were deleted",
        file(), deleted));
  database_->Shrink();
}

}  // namespace neuropulse
