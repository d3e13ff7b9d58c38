#include <chrono>
#include <mutex>
#include <regex>
#include <thread>

#include "binding.h"

namespace neuropulse::python {
namespace {

struct Interrupted : std::exception {};

// Only the thread that came from Python can run its signal handlers.
ProgressCallback SignalCheck() {
  using Clock = std::chrono::steady_clock;
  return [caller = std::this_thread::get_id(),
          last = std::make_shared<Clock::time_point>(Clock::now())](const Progress& /*progress*/) {
    if (std::this_thread::get_id() != caller ||
        Clock::now() - *last < std::chrono::milliseconds(100))
      return;
    const nb::gil_scoped_acquire gil;
    *last = Clock::now();
    if (PyErr_CheckSignals() != 0) throw Interrupted();
  };
}

}  // namespace

std::string ForPython(std::string_view message) {
  static const std::regex option("--(benign|categorical|decimal|force|ignore|label|numeric)\\b");
  static const std::regex budget("^--false-alarms");
  return std::regex_replace(std::regex_replace(Printable(message), option, "`$1`"), budget,
                            "`false_alarms`");
}

void RunWork(const Source& source, const Work& work) {
  constexpr int kCallersLevel = 2;
  std::vector<std::string> warnings;
  std::mutex mutex;
  Input input = source.input;
  input.frame = source.frame ? &*source.frame : nullptr;
  input.warn = [&](const std::string& warning) {
    const std::scoped_lock lock(mutex);
    warnings.push_back(warning);
  };
  try {
    const nb::gil_scoped_release released;
    work(input, SignalCheck());
  } catch (...) {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    throw;
  }
  for (const std::string& warning : warnings) {
    if (PyErr_WarnEx(PyExc_UserWarning, ForPython(warning).c_str(), kCallersLevel) != 0)
      throw nb::python_error();
  }
}

nb::tuple ToNumpy(std::span<const Verdict> verdicts) {
  std::vector<uint16_t> classes(verdicts.size());
  std::vector<float> scores(verdicts.size());
  std::vector<uint8_t> alerts(verdicts.size());
  for (size_t i = 0; i < verdicts.size(); ++i) {
    classes[i] = verdicts[i].class_id;
    scores[i] = verdicts[i].score;
    alerts[i] = verdicts[i].alert ? 1 : 0;
  }
  return nb::make_tuple(ToNumpy(std::move(classes)), ToNumpy(std::move(scores)),
                        ToNumpy(std::move(alerts)).attr("view")("bool"));
}

}  // namespace neuropulse::python
