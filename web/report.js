const collator = new Intl.Collator("en", { numeric: true });
for (const button of document.querySelectorAll(".sortable th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) =>
      a.dataset.key
        ? a.dataset.key - b.dataset.key
        : collator.compare(a.textContent, b.textContent);
    const body = heading.closest("table").tBodies[0];
    const at = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[at], b.cells[at])));
  });
}
