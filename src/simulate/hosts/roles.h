// What hosts do over hours and days. The shares in these files are estimates of how common each
// trait is, and each is drawn on its own, so that no single trait gives an implant away.
#pragma once

#include "simulate/hosts/program.h"

namespace neuropulse::sim {

// harmless_programs.cc
Program Updater(Site& site, const Internet& internet);  // Or telemetry, or a check for mail.
Program PushChannel(Site& site, const Internet& internet);
Program TimeClient(Site& site, const Internet& internet);

// harmless_roles.cc. Each adds one episode.
void BrowseWeb(Site& site, const Internet& internet, const Address& host, size_t domains);
void ServeVendor(Site& site, const Internet& internet, const Address& host);  // As an IoT device.
void UseVpn(Site& site, const Internet& internet, const Address& host);
void CallOrPlay(Site& site, const Internet& internet, const Address& host);
void JoinSwarm(Site& site, const Internet& internet, const Address& host);
void AskForReputations(Site& site, const Internet& internet, const Address& host);
void AskForManyDomains(Site& site, const Internet& internet, const Address& host);
void FaceTheInternet(Site& site, const Internet& internet);  // A server with a public address.

// implants.cc. It runs on all of `hosts`.
void Infect(Site& site, const Internet& internet, const std::vector<Address>& hosts);

// When a program starts. It is negative for one that was running before the recording.
inline double StartOf(Site& site) {
  return site.random.Chance(0.4) ? -1 : site.seconds() * std::pow(site.random.Uniform(0, 0.9), 3);
}

}  // namespace neuropulse::sim
