const table = document.querySelector(".scores");
const headings = [...table.tHead.rows[0].cells];
const ranked = [...table.tBodies[0].rows];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function sortBy(heading) {
  const flipped = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
  const direction = flipped ?? heading.dataset.first ?? "descending";
  const sign = direction === "ascending" ? 1 : -1;
  const isText = "text" in heading.dataset;
  const keyed = ranked.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isText ? cell.textContent : cell.dataset.key };
  });
  // Rows without a score stay last in both directions, and ties stay in order of rank.
  const scored = keyed.filter(({ key }) => key !== undefined);
  scored.sort((a, b) => sign * (isText ? byText(a.key, b.key) : a.key - b.key));
  const rows = [...scored, ...keyed.filter(({ key }) => key === undefined)].map(({ row }) => row);
  table.tBodies[0].replaceChildren(...rows);
  table.parentElement.scrollTop = 0;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction);
}

headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));

// In a notebook the page is in a frame, which should be as tall as the page.
if (window.frameElement) {
  new ResizeObserver(() => {
    requestAnimationFrame(() => {
      if (document.body.offsetHeight) window.frameElement.style.height = `${document.body.offsetHeight + 2}px`;
    });
  }).observe(document.body);
}
