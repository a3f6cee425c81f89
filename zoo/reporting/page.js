// Sorts tables, says when one is cut off, and saves figures. The page can be read without it.

const LEADING_NUMBER = /^[-+]?\d+(\.\d+)?(e[-+]\d+)?(?= |$)/;
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(a, b) {
  const [x, y] = [a, b].map((text) => text.match(LEADING_NUMBER)?.[0]);
  return x && y ? x - y : collator.compare(a, b);
}

// Ascending, then descending, then back to the order that the table came in. Blanks go last.
function sortBy(heading, originalRows) {
  const order = { none: "ascending", ascending: "descending", descending: "none" }[
    heading.getAttribute("aria-sort") ?? "none"
  ];
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const rows = [...originalRows];
  if (order !== "none") {
    const sign = order === "ascending" ? 1 : -1;
    rows.sort((...pair) => {
      const [a, b] = pair.map((row) => row.cells[heading.cellIndex].textContent.trim());
      return a && b ? sign * compareCells(a, b) : !a - !b;
    });
  }
  heading.closest("table").tBodies[0].append(...rows);
}

function markHiddenColumns(scroller, hint) {
  const left = scroller.scrollLeft > 1;
  const right = scroller.scrollWidth - scroller.clientWidth - scroller.scrollLeft > 1;
  scroller.classList.toggle("cut", right);
  hint.textContent = left || right ? `${left ? "← " : ""}scroll${right ? " →" : ""}` : "";
}

async function saveFigure(figure, format) {
  const encoded = figure.querySelector(".chart").src.split(",")[1];
  const svg = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const file =
    format === "pdf"
      ? await pdfOf(new TextDecoder().decode(svg))
      : new Blob([svg], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.download = `${figure.dataset.name}.${format}`;
  link.href = URL.createObjectURL(file);
  link.click();
}

for (const holder of document.querySelectorAll(".table")) {
  const rows = [...holder.querySelector("tbody").rows];
  for (const heading of holder.querySelectorAll("thead th")) {
    heading.addEventListener("click", () => sortBy(heading, rows));
  }
  const scroller = holder.querySelector(".scroll");
  const mark = () => markHiddenColumns(scroller, holder.querySelector(".more"));
  scroller.addEventListener("scroll", mark);
  holder.addEventListener("toggle", mark);
  new ResizeObserver(mark).observe(scroller);
}

for (const button of document.querySelectorAll("figure button")) {
  button.addEventListener("click", () => saveFigure(button.closest("figure"), button.value));
}

// Not every browser unfolds what a link points into.
for (const link of document.querySelectorAll("a[href^='#storm-']")) {
  link.addEventListener("click", () => {
    document.querySelector(link.hash).closest("details")?.setAttribute("open", "");
  });
}
