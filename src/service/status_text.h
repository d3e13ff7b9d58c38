#pragma once

#include <string>

#include "service/ledger.h"

namespace neuropulse {

std::string ToPrometheus(const Status& status);
std::string ToHealthJson(const Status& status);

}  // namespace neuropulse
