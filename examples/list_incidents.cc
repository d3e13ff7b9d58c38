// Prints a line for each incident in the given captures or flow logs.
#include <neuropulse/neuropulse.h>

#include <exception>
#include <iostream>

int main(int argc, char** argv) {
  try {
    const neuropulse::Findings findings =
        neuropulse::FindIncidents(neuropulse::Model::BuiltIn(), {.files = {argv + 1, argv + argc}});
    for (const neuropulse::Incident& incident : findings.incidents) {
      std::cout << incident.class_name << ' ' << incident.suspect.address.ToString() << ": "
                << incident.reasons.front() << '\n';
    }
    if (findings.failure) std::rethrow_exception(findings.failure);
  } catch (const std::exception& error) {
    std::cerr << neuropulse::Printable(error.what()) << '\n';
    return 1;
  }
}
