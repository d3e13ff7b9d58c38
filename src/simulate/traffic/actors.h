// Each adds one episode to a site, with sizes, rates and services drawn from wide ranges.
#pragma once

#include "simulate/traffic/site.h"

namespace neuropulse::sim {

// people.cc
void Browse(Site& site, const Address& host);
void Transfer(Site& site);
void Stream(Site& site);
void SharePeerToPeer(Site& site);
void Administer(Site& site);
void UseOfficeServers(Site& site);
void TraceRoutes(Site& site);
void WatchARoute(Site& site);
void PunchHoles(Site& site);
void UseShares(Site& site);
void LoseTheInternet(Site& site);

// machines.cc
void PollTheCloud(Site& site);
void PollNeighbours(Site& site);
void KeepTime(Site& site);
void Monitor(Site& site);
void Chatter(Site& site);
void RetryADeadServer(Site& site);
void JoinMidway(Site& site);
void ChooseAServer(Site& site);
void FindNeighbours(Site& site);
void ProbeNeighbours(Site& site);
void ManageServers(Site& site);
void CallInFromMany(Site& site);

// servers.cc
void Serve(Site& site);
void ServeACrowd(Site& site);
void ServeAnOffice(Site& site);
void ReceiveMail(Site& site);
void AskForReputations(Site& site);
void TestLoad(Site& site);
void ResolveNames(Site& site);
void Crawl(Site& site);
void DrawStrayProbes(Site& site);
void DrawStrayProbesAt(Site& site, const Address& host, double start);
// Clients of a server that is under attack, or not.
void Visit(Site& site, const Route& server, double time, double seconds, double failing,
           double most = 3000);

// oddities.cc
void Improvise(Site& site);
// What an attack's first few flows look like, and nothing after them.
void Hiccup(Site& site);
// The same of a beacon, for longer. Devices retry and poll in just that way.
void CallBriefly(Site& site);

// scans.cc
void Scan(Site& site);
void ScanPortsOf(Site& site, const Address& target, double time, double gap, size_t ports);
// Returns the time of the last probe.
double SweepOver(Site& site, const std::vector<Route>& routes, double time);

// floods.cc
void Flood(Site& site);
void FloodWidely(Site& site);

// guessing.cc
void GuessPasswords(Site& site);
void GuessInOtherWays(Site& site);

// intrusions.cc
// One that its flows alone give away.
void Beacon(Site& site);
void AnyBeacon(Site& site);
void Tunnel(Site& site);
void TunnelFromOnePort(Site& site);

}  // namespace neuropulse::sim
