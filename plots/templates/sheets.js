// Sorting, filtering, copying and saving tables.
const cellsOf = (row) => [...row.cells].map((cell) => cell.textContent);

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const text = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => {
    if (!heading.classList.contains("number")) return sign * text.compare(a, b);
    const [x, y] = [a, b].map((one) => (one.startsWith("<") ? 0 : parseFloat(one.replaceAll(",", ""))));
    return isNaN(x - y) ? isNaN(x) - isNaN(y) : sign * (x - y); // Blanks go last either way.
  };
  const value = (row) => row.cells[heading.cellIndex].textContent;
  for (const row of [...table.tBodies[0].rows].sort((a, b) => compare(value(a), value(b)))) table.tBodies[0].append(row);
}

// Shows the rows that match `chosen`, a list of headings and their values, and says so in the caption.
function filter(sheet, chosen) {
  const table = sheet.querySelector("table"), rows = [...table.tBodies[0].rows];
  for (const row of rows) row.hidden = chosen.some(([heading, value]) => row.cells[heading.cellIndex].textContent !== value);
  const shown = rows.filter((row) => !row.hidden), filtered = new Set(chosen.map(([heading]) => heading.cellIndex));
  for (const row of [table.tHead.rows[0], ...shown]) {
    for (const cell of row.cells) cell.hidden = cell.cellIndex > 0 && filtered.has(cell.cellIndex);
  }
  const words = chosen.map(([heading, value]) => `${heading.textContent}: ${value}`);
  table.querySelector(".chosen").textContent = words.length ? `. ${words.join("; ")}` : "";
  const scrolls = table.parentNode.classList.toggle("long", shown.length > 24);
  sheet.querySelector(".controls").dataset.note = scrolls ? `${shown.length} rows: scroll for more` : "";
  sheet.querySelector(".empty").hidden = shown.length > 0;
}

// The headings and rows with every column, so that no number leaves without what it is of.
function contents(table, wanted = () => true) {
  return [table.tHead.rows[0], ...[...table.tBodies[0].rows].filter((row) => !row.hidden && wanted(row))].map(cellsOf);
}

// A spreadsheet would run text that starts as a formula does.
const inert = (text) => (/^\s*[=+@-]/.test(text) && !/^-[\d.,]+(%| pp)?( \([-\d.,% pto]+\))?$/.test(text) ? `'${text}` : text);

function delimited(rows, separator) {
  const field = (text) => (/["\n\r]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map((text) => field(inert(text))).join(separator)).join("\r\n");
}

function putOnClipboard(event, table, rows) {
  const copy = document.createElement("table");
  copy.createCaption().textContent = `${table.caption.textContent}. ${study.note}`.trim();
  for (const texts of rows) {
    const row = copy.insertRow();
    for (const text of texts) row.insertCell().textContent = inert(text);
  }
  event.clipboardData.setData("text/html", copy.outerHTML);
  event.clipboardData.setData("text/plain", delimited(rows, "\t"));
  event.preventDefault();
}

// A selection of several cells of one table is copied as whole rows.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0), around = range.commonAncestorContainer;
  const table = around.matches?.("tr, tbody, table, .scroll") && around.closest(".scroll").querySelector("table");
  if (table) putOnClipboard(event, table, contents(table, (row) => range.intersectsNode(row)));
});

function setUpSheet(sheet) {
  const table = sheet.querySelector("table"), controls = sheet.querySelector(".controls"), menus = [];
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(table, heading));
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(table, heading));
    const first = heading.dataset.filter;
    if (first === undefined) continue;
    const values = new Set([...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex].textContent));
    if (values.size > 1 || first) menus.push([heading, addMenu(controls, heading.dataset.key, ["", ...values], first)]);
  }
  addButton(controls, "Copy", () => {
    getSelection().selectAllChildren(table);
    document.execCommand("copy");
  });
  addButton(controls, "Save CSV", () => save(new Blob(["\ufeff", delimited(contents(table), ",")]), `${sheet.dataset.file ?? sheet.id.slice(6)}.csv`));
  return () => filter(sheet, menus.filter(([, menu]) => menu.value).map(([heading, menu]) => [heading, menu.value]));
}
