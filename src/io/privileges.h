#pragma once

#include <string>

namespace neuropulse {

// Gives up all capabilities for good. Root also becomes `user`; if that is empty, the one who ran
// sudo, or else neuropulse, or else nobody. Returns the name that it took, if any. Capabilities
// belong to a thread, so call it before any other starts. Throws Error.
std::string DropPrivileges(const std::string& user);

// Of the user that the process runs as.
std::string UserName();

}  // namespace neuropulse
