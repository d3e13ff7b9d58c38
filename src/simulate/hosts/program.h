// A program that calls one destination again and again, whether it is harmless or an implant.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simulate/hosts/internet.h"
#include "simulate/traffic/site.h"

namespace neuropulse::sim {

enum class Content : uint8_t { kTls, kHttp, kOwn };

struct Schedule {
  double gap = 60;      // Seconds from one waking to the next.
  double jitter = 0;    // The most that a gap deviates, as a share of it.
  double disorder = 0;  // Instead, the sigma of a log-normal gap.
  size_t burst = 1;     // The most calls at each waking.
  double burst_gap = 1;
  double pauses = 0;  // The chance that the host sleeps after a call.
  size_t most_calls = 150;
};

struct Program {
  std::string name;
  std::vector<Address> addresses;
  uint8_t protocol = kTcp;
  uint16_t port = 443;
  Content content = Content::kTls;
  std::string service;  // Of kOwn, if a sensor would recognise it.
  bool gives_name = true;
  bool looks_up = true;
  size_t tls_client = 0;
  HttpEvent request = {.method = "GET", .user_agent = "", .referrer = ""};

  Schedule schedule;
  size_t calls_in_flow = 1;
  bool only_keeps_alive = false;  // Inside a connection, it sends packets without data.
  double sent = 300;              // Bytes of payload in a call, as is the next.
  double received = 300;
  double variety = 0;      // The sigma of the sizes.
  double large_calls = 0;  // The share that carry a task or a download.
  double failing = 0;      // The share of connections.
  Answer failure = Answer::kSilence;
  double failing_from = 0;  // The time at which that begins.
  bool sends_nothing = false;
};

// Adds its flows and lookups from `start` on. With a negative one, it was running before the
// recording began.
void Run(Site& site, const Address& host, const Program& program, double start);

// One question to the site's resolver. Without `answer`, the name does not exist.
void Ask(Site& site, const Address& host, double time, const std::string& name,
         std::optional<Address> answer, uint16_t type = 1);

// The time from one waking to the next.
double NextGap(Random& random, const Schedule& schedule);

// Each of these draws a part of a program.
void SetServer(Site& site, const Internet& internet, Standing standing, Provider provider,
               Program& program);
uint16_t UnknownPort(Random& random);
enum class Agent : uint8_t { kBrowser, kOldBrowser, kProgram, kNone };
std::string AgentText(Random& random, Agent agent);

}  // namespace neuropulse::sim
