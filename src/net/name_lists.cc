#include "net/name_lists.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/fail.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "net/names.h"

namespace neuropulse {
namespace {

// The items that `parse` makes of the lines of the files whose names start with `prefix`.
auto ReadLists(const std::string& folder, std::string_view prefix, const auto& parse) {
  std::error_code error;
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.insert(entry.path());
  }
  if (error) Fail("{}: cannot read the folder: {}", folder, error.message());
  std::vector<std::invoke_result_t<decltype(parse), std::string_view, LineReader&>> items;
  for (const std::filesystem::path& path : paths) {
    LineReader lines(path);
    for (std::string_view line; lines.Next(line);) {
      line = Trim(line.substr(0, line.find('#')));
      if (!line.empty()) items.push_back(parse(line, lines));
    }
  }
  if (items.empty()) Fail("{}: it has no list whose file name starts with '{}'", folder, prefix);
  return items;
}

std::string ListedName(std::string_view line, const LineReader& /*lines*/) {
  return HostName(line);
}

std::pair<Subnet, Provider> ListedNetwork(std::string_view line, const LineReader& lines) {
  constexpr std::array<std::string_view, 3> kKinds = {"cloud", "cdn", "service"};
  const std::string where = fmt::format("{}:{}", lines.name(), lines.number());
  const size_t gap = std::min(line.find_first_of(" \t"), line.size());
  const auto* const kind = std::ranges::find(kKinds, Trim(line.substr(gap)));
  if (kind == kKinds.end()) Fail("{}: a line has a network, and then cloud, cdn or service", where);
  return {Subnet::Parse(line.substr(0, gap), where),
          static_cast<Provider>(1 + kind - kKinds.begin())};
}

}  // namespace

NameLists NameLists::Read(const std::string& folder) {
  return {ReadLists(folder, "popular", ListedName),  ReadLists(folder, "organisations", ListedName),
          ReadLists(folder, "ordinary", ListedName), ReadLists(folder, "rented", ListedName),
          ReadLists(folder, "dynamic", ListedName),  ReadLists(folder, "providers", ListedNetwork)};
}

}  // namespace neuropulse
