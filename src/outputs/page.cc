#include "outputs/page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "io/output_file.h"
#include "web/report.css.h"
#include "web/report.js.h"

namespace neuropulse {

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
                     Html(title), kReportCss, body, kReportJs);
}

}  // namespace neuropulse
