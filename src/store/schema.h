// The store's schema, which docs/store.md explains. A released step never changes: add another.
#pragma once

#include <array>

namespace neuropulse {

inline constexpr int kStoreApplicationId = 0x4E505354;  // "NPST"

// Step n takes a store from version n to n + 1.
inline constexpr std::array kStoreMigrations = {R"(
CREATE TABLE cursors (
  pipeline INTEGER NOT NULL,
  source TEXT NOT NULL,
  position TEXT NOT NULL,
  PRIMARY KEY (pipeline, source));

CREATE TABLE context (
  pipeline INTEGER NOT NULL,
  page INTEGER NOT NULL,
  name TEXT NOT NULL,
  field TEXT NOT NULL,
  stored_at INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (pipeline, page, field));

CREATE TABLE read_marks (
  pipeline INTEGER NOT NULL,
  mark INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  PRIMARY KEY (pipeline, mark)) WITHOUT ROWID;

CREATE TABLE incidents (
  pipeline INTEGER NOT NULL,
  id INTEGER NOT NULL,
  sensor TEXT NOT NULL,
  class TEXT NOT NULL,
  status TEXT NOT NULL,
  direction TEXT NOT NULL,
  severity INTEGER NOT NULL,
  suspect TEXT NOT NULL,
  target TEXT NOT NULL,
  first_seen INTEGER NOT NULL,
  last_seen INTEGER NOT NULL,
  flows INTEGER NOT NULL,
  subject INTEGER NOT NULL,
  is_reported INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  details TEXT NOT NULL,
  PRIMARY KEY (pipeline, id));
CREATE INDEX incidents_by_age ON incidents (stored_at);

CREATE TABLE samples (
  pipeline INTEGER NOT NULL,
  incident INTEGER NOT NULL,
  number INTEGER NOT NULL,
  flow TEXT NOT NULL,
  record TEXT NOT NULL,
  PRIMARY KEY (pipeline, incident, number),
  FOREIGN KEY (pipeline, incident) REFERENCES incidents ON DELETE CASCADE);

CREATE TABLE reports (
  pipeline INTEGER NOT NULL,
  number INTEGER NOT NULL,
  incident INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  line TEXT NOT NULL,
  PRIMARY KEY (pipeline, number));
CREATE INDEX reports_by_age ON reports (stored_at);

CREATE TABLE outputs (
  pipeline INTEGER NOT NULL,
  name TEXT NOT NULL,
  delivered INTEGER NOT NULL,
  PRIMARY KEY (pipeline, name));

CREATE TABLE limits (
  retention_days INTEGER NOT NULL,
  most_bytes INTEGER NOT NULL);
INSERT INTO limits VALUES (90, 2000000000);

CREATE TABLE lessons (
  number INTEGER PRIMARY KEY,
  stored_at INTEGER NOT NULL,
  files TEXT NOT NULL,
  records BLOB NOT NULL,
  relation_records BLOB NOT NULL);

CREATE TABLE site_model (
  lesson INTEGER PRIMARY KEY REFERENCES lessons,
  file BLOB NOT NULL);
)"};

}  // namespace neuropulse
