#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/columns.h"
#include "incidents/incident_tracker.h"
#include "neuropulse/incidents.h"
#include "sources/read_history.h"

namespace neuropulse {

class Database;

// One pipeline's part of a site's store. docs/store.md gives the schema. Failures throw Error.
class Store {
 public:
  struct Source {
    std::string name;
    bool is_exclusive = false;  // Two processes must not read it into one store.
    bool is_of_site = false;    // Its flows belong with those that `detect` gives this store.
  };

  // Takes a pipeline, and keeps other processes out of it: one that has had any of these sources,
  // or else that of `detect` for the site's sources, or else a new one. `detect` has no sources.
  Store(const StoreOptions& options, std::span<const Source> sources);
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const std::string& file() const;
  void Warn(const std::string& text) const;

  // All that `work` puts is written, or none of it.
  void Transact(const std::function<void()>& work);

  // Empty if the source has not been read.
  std::string Cursor(const std::string& source);
  void PutCursor(const std::string& source, const std::string& position);

  // Replaces the context with the pages that `save` gives, and returns their size. Past half of the
  // store's limit, further pages are left out.
  size_t PutContext(const std::function<void(const PageSink&)>& save);
  // In the order in which they were put.
  void LoadContext(const PageSink& sink);

  ReadHistory LoadHistory();
  void PutMarks(const std::unordered_set<uint64_t>& marks);
  void DeleteMark(uint64_t mark);

  struct StoredIncident {
    std::string sensor;
    Incident incident;
    std::vector<SampleFlow> samples;
    uint64_t subject = 0;
    IncidentStatus status = IncidentStatus::kOpened;
    bool is_reported = false;
  };
  void PutIncident(const StoredIncident& stored);

  // What the outputs were last told of an incident.
  struct Reported {
    Microseconds last;
    size_t flows;
    bool is_closed;
  };
  std::optional<Reported> FindReported(uint64_t id);
  // For those that are reported and open. The context may be older than they are.
  std::vector<IncidentTracker::Handover> Handovers(const std::string& sensor);

  struct Report {
    uint64_t number = 0;  // From 1, with no gap.
    uint64_t incident = 0;
    std::string line;
  };
  void PutReport(const Report& report);
  std::vector<Report> ReportsAfter(uint64_t number, size_t most);
  uint64_t LastReport();
  // For each output, the number of the last report that it took.
  using Deliveries = std::map<std::string, uint64_t>;
  Deliveries LoadDeliveries();
  // Deletes the reports that all of them took.
  void PutDeliveries(const Deliveries& deliveries);

  // As SiteModelFile() gives it.
  std::string SiteModel();

  // Deletes what is past the retention period or the size limit.
  void Prune();

 private:
  void Claim(std::span<const Source> sources);

  StoreOptions options_;
  std::unique_ptr<Database> database_;
  int64_t pipeline_ = 0;
};

}  // namespace neuropulse
