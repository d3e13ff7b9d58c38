#include "outputs/page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "io/output_file.h"

namespace neuropulse {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --ink: #1c2330; --soft: #596273; --paper: #fff; --panel: #f4f6f9;
  --line: #d5dae3; --scan: #0969b8; --flood: #c2410c; --bruteforce: #8a6100; --c2: #b4237a;
  --tunnel: #0b7a5c; --other: #6546c8; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --soft: #a0a9b8; --paper: #14181f; --panel: #1d232d; --line: #353d4b;
    --scan: #62b0f5; --flood: #ff9466; --bruteforce: #e3b341; --c2: #f583c3; --tunnel: #4fd1a8;
    --other: #b3a0f7; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 68rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: 0; } h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; }
h3 { font-size: 1.05rem; margin: 0; } p { margin: .3rem 0; } a { color: inherit; }
.soft, figcaption { color: var(--soft); font-size: .87rem; }
.wide { overflow-x: auto; } .wide > svg { min-width: 40rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .35rem .6rem; border-bottom: 1px solid var(--line);
  white-space: nowrap; }
.number { text-align: right; }
th button { all: unset; cursor: pointer; } th button:focus-visible { outline: 2px solid; }
th[aria-sort=ascending] button::after { content: " \25B2"; }
th[aria-sort=descending] button::after { content: " \25BC"; }
.scan { --hue: var(--scan); } .flood { --hue: var(--flood); } .c2 { --hue: var(--c2); }
.bruteforce { --hue: var(--bruteforce); } .tunnel { --hue: var(--tunnel); }
.other { --hue: var(--other); } .name { color: var(--hue); font-weight: 600; }
section { background: var(--panel); border-left: 4px solid var(--hue); margin: 1rem 0;
  padding: .8rem 1rem; } section:target { outline: 2px solid var(--hue); }
section table { font-size: .85rem; }
.halves { display: grid; gap: .5rem 2rem; margin-bottom: .5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); }
ul { margin: .5rem 0; padding-left: 1.2rem; } figure { margin: .5rem 0 0; }
svg { display: block; width: 100%; } svg text { fill: var(--soft); font-size: 12px; }
svg .mark { fill: var(--hue); } svg .rule { stroke: var(--line); fill: none; }
svg .spikes { stroke: var(--hue); }
svg .curve { stroke: var(--hue); stroke-width: 2; fill: none; }
.snug { width: auto; } .heat td { text-align: right; position: relative; min-width: 4rem; }
.heat td::before { content: ""; position: absolute; inset: 1px; z-index: -1;
  background: var(--hue); opacity: calc(.55 * var(--share, 0)); }
.bar { width: 40%; min-width: 6rem; } .bar div { height: .8rem; background: var(--hue); }
)css";

constexpr std::string_view kScript = R"js(
const collator = new Intl.Collator("en", { numeric: true });
for (const button of document.querySelectorAll(".sortable th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => a.dataset.key ? a.dataset.key - b.dataset.key
                                            : collator.compare(a.textContent, b.textContent);
    const body = heading.closest("table").tBodies[0];
    const at = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[at], b.cells[at])));
  });
}
)js";

}  // namespace

std::string Html(std::string_view text) {
  std::string safe;
  for (const char c : Printable(text)) {
    safe += std::string_view("&<>\"'").find(c) == std::string_view::npos
                ? std::string(1, c)
                : fmt::format("&#{};", int{c});
  }
  return safe;
}

std::string Note(std::string_view text) {
  return fmt::format("<p class=\"soft\">{}</p>\n", Html(text));
}

std::string SortableTable(std::string_view id, size_t left,
                          const std::vector<std::string>& headings, const std::string& rows) {
  std::string html =
      fmt::format(R"(<div class="wide"><table class="sortable" id="{}"><thead><tr>)", id);
  for (size_t i = 0; i < headings.size(); ++i) {
    html += i < left ? "<th>" : R"(<th class="number">)";
    if (!headings[i].empty()) html += "<button>" + Html(headings[i]) + "</button>";
  }
  return html + "<tbody>\n" + rows + "</table></div>\n";
}

std::string FileLine(const std::vector<std::string>& files) {
  constexpr size_t kMostNames = 5;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(files.size(), kMostNames); ++i) {
    // A page is passed on, and the folders are no one else's business.
    const std::filesystem::path path = files[i];
    names.push_back(files[i] == "-" ? "standard input"
                                    : (path.has_filename() ? path : path.parent_path()).filename());
  }
  if (files.size() > kMostNames) names.push_back(fmt::format("{} more", files.size() - kMostNames));
  return Note(fmt::format("{}", fmt::join(names, ", ")));
}

std::string Page(std::string_view title, std::string_view body) {
  return fmt::format(R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}
<script>{3}</script>
</html>
)html",
                     Html(title), kStyle, body, kScript);
}

}  // namespace neuropulse
