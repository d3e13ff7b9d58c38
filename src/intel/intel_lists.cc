// Reads plain lists and Zeek's intel files. docs/hunting.md gives their forms.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <set>
#include <utility>

#include "base/fail.h"
#include "intel/intel_table.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

constexpr std::string_view kBetweenWords = " \t,;\"'";

std::string_view WithoutStart(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// Empty at the end of the line, or at a comment.
std::string_view TakeWord(std::string_view& line) {
  // Without a space before it, a semicolon separates the cells of CSV.
  if (!line.starts_with(';') && Trim(line).starts_with(';')) return {};
  line = WithoutStart(line, kBetweenWords);
  if (line.starts_with("//") || line.starts_with('!')) return {};
  const std::string_view word =
      line.substr(0, std::min(line.find_first_of(kBetweenWords), line.find('#')));
  line.remove_prefix(word.size());
  return word;
}

// Where a hosts file sends the names that it blocks, or one of the addresses in its usual preamble.
bool IsSinkhole(std::string_view word) {
  const std::optional<Address> address = Address::Parse(word.substr(0, word.find('%')));
  return address &&
         (IsGroupAddress(*address) || IsLoopbackOrUnset(*address) || address->bytes[0] == 0xFE);
}

bool IsColumnTitle(std::string_view word) {
  const std::string title = Folded(word);
  return title.find_first_of(".:") == std::string::npos &&
         std::ranges::any_of(
             std::array{"address", "cidr", "domain", "host", "indicator", "ioc", "ip", "ja4",
                        "network", "url"},
             [&](const char* part) { return title.find(part) != std::string::npos; });
}

class ListReader {
 public:
  ListReader(const std::string& path, IntelTable& table) : lines_(path), table_(table) {}

  // Returns a warning, which may be empty.
  std::string Read() {
    table_.AddList(lines_.name());
    for (std::string_view line; lines_.Next(line);) {
      if (line.starts_with("#fields")) {
        ReadFields(line);
      } else if (!Trim(line).empty() && !Trim(line).starts_with('#')) {
        fields_.empty() ? ReadPlainLine(Trim(line)) : ReadZeekLine(line);
      }
    }
    if (unsupported_ > 0) {
      return fmt::format("{}: indicators of a type that is not matched are left out: {} ({})",
                         lines_.name(), Count(unsupported_),
                         ShortList({types_.begin(), types_.end()}));
    }
    return entries_ == 0 ? lines_.name() + ": the list has no entries" : "";
  }

 private:
  [[noreturn]] void Refuse(const std::string& cause) const {
    Fail("{}:{}: {}", lines_.name(), lines_.number(), cause);
  }

  Indicator Parse(std::string_view word) const {
    std::optional<Indicator> indicator = ParseIndicator(word);
    if (!indicator)
      Refuse(Quoted(word) + " is not an address, a network, a domain, a URL or a JA4");
    const Subnet& network = indicator->network;
    if (indicator->kind == Indicator::kNetwork &&
        network.bits == (network.address.is_v4() ? 96 : 0))
      Refuse(Quoted(word) + " would match every address");
    return std::move(*indicator);
  }

  void Add(const Indicator& indicator, std::string_view note) {
    table_.Add(indicator, lines_.number(), note);
    ++entries_;
    if (table_.size() > IntelTable::kMostEntries)
      Refuse(fmt::format("all lists together are limited to {} entries",
                         Count(IntelTable::kMostEntries)));
  }

  void ReadPlainLine(std::string_view line) {
    if (line.starts_with(';')) return;
    const std::string_view first = TakeWord(line);
    if (first.empty() || (entries_ == 0 && IsColumnTitle(first))) return;
    const std::string_view note = WithoutStart(line, " \t,;\"'#!/");
    const bool is_spaced = line.starts_with(' ') || line.starts_with('\t');
    std::string_view next = TakeWord(line);
    if (!next.empty() && is_spaced && IsSinkhole(first)) {
      for (; !next.empty(); next = TakeWord(line)) {
        if (next.find('.') != std::string_view::npos && !next.starts_with("localhost.") &&
            !IsSinkhole(next))
          Add(Parse(next), "");
      }
      return;
    }
    const Indicator indicator = Parse(first);
    if (next.starts_with("Intel::")) Refuse("a file in Zeek's format starts with a line #fields");
    if (next == "-") next = TakeWord(line);
    // To take it for a note would lose an entry, or the rest of a range, without a word.
    if (!next.empty() && next.find("://") == std::string_view::npos && ParseIndicator(next)) {
      Refuse(
          fmt::format("{} follows the entry; give each a line of its own, or put # before a note",
                      Quoted(next)));
    }
    Add(indicator, note.substr(0, note.find_last_not_of(kBetweenWords) + 1));
  }

  static std::vector<std::string> Cells(std::string_view line) {
    std::vector<std::string> cells;
    boost::split(cells, line, [](char c) { return c == '\t'; });
    for (std::string& cell : cells) cell = Trim(cell);
    return cells;
  }

  void ReadFields(std::string_view line) {
    fields_ = Cells(line);
    fields_.erase(fields_.begin());
    if (std::ranges::count(fields_, "indicator") == 0 ||
        std::ranges::count(fields_, "indicator_type") == 0)
      Refuse("#fields must name indicator and indicator_type, with tabs between them");
  }

  void ReadZeekLine(std::string_view line) {
    constexpr size_t kMostTypes = 16;
    const std::vector<std::string> cells = Cells(line);
    const auto cell = [&](std::string_view field) {
      const size_t at = std::ranges::find(fields_, field) - fields_.begin();
      const bool is_set = at < std::min(cells.size(), fields_.size()) && cells[at] != "-";
      return is_set ? std::string_view(cells[at]) : "";
    };
    std::string_view type = cell("indicator_type");
    if (type.empty()) Refuse("the line has no indicator_type; tabs must separate the fields");
    if (cell("meta.whitelist") == "T" || cell("meta.remove") == "T") return;
    const std::string_view given_type = type;
    type.remove_prefix(type.starts_with("Intel::") ? type.find("::") + 2 : 0);
    if (std::ranges::count(std::array{"ADDR", "SUBNET", "DOMAIN", "URL", "JA4"}, type) == 0) {
      if (!given_type.starts_with("Intel::"))
        Refuse(Quoted(given_type) + " is no indicator_type, such as Intel::ADDR");
      ++unsupported_;
      if (types_.size() < kMostTypes) types_.emplace(given_type);
      return;
    }
    const std::string_view text = cell("indicator");
    // Zeek's URLs have no scheme, so a path of digits would look like the length of a prefix.
    const bool is_bare_url = type == "URL" && text.find("://") == std::string_view::npos;
    const Indicator indicator = Parse(is_bare_url ? text.substr(0, text.find('/')) : text);
    if ((indicator.kind == Indicator::kJa4) != (type == "JA4") ||
        (indicator.kind == Indicator::kDomain && (type == "ADDR" || type == "SUBNET")))
      Refuse(fmt::format("{} is not of the type {}", Quoted(text), given_type));
    const std::string_view source = cell("meta.source");
    const std::string_view description = cell("meta.desc");
    Add(indicator, fmt::format("{}{}{}", source, source.empty() || description.empty() ? "" : ": ",
                               description));
  }

  LineReader lines_;
  IntelTable& table_;
  std::vector<std::string> fields_;  // Of Zeek's format.
  size_t entries_ = 0;
  size_t unsupported_ = 0;
  std::set<std::string> types_;
};

}  // namespace

IntelLists::IntelLists(const std::vector<std::string>& paths,
                       const std::function<void(const std::string&)>& warn) {
  if (paths.empty()) return;
  auto table = std::make_shared<IntelTable>();
  for (const std::string& path : paths) {
    const std::string warning = ListReader(path, *table).Read();
    if (!warning.empty() && warn) warn(warning);
  }
  table_ = std::move(table);
}

size_t IntelLists::size() const { return table_ ? table_->size() : 0; }

}  // namespace neuropulse
