function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const text = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => {
    if (!heading.classList.contains("number")) return sign * text.compare(a.textContent, b.textContent);
    if (a.dataset.n && b.dataset.n) return sign * (a.dataset.n - b.dataset.n);
    return !a.dataset.n - !b.dataset.n; // Blanks go last either way.
  };
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows].sort((a, b) => compare(a.cells[column], b.cells[column]));
  for (const row of rows) table.tBodies[0].append(row);
}

function addFilters(sheet) {
  const table = sheet.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const filters = [];
  const apply = () => {
    for (const row of rows) {
      row.hidden = filters.some(([column, menu]) => menu.value && menu.value !== row.cells[column].textContent);
    }
    const shown = rows.filter((row) => !row.hidden).length;
    const scrolls = table.parentNode.classList.toggle("long", shown > 36);
    sheet.querySelector(".filters").dataset.note = scrolls ? `${shown} rows: scroll for more` : "";
    // The menu above already shows what a filtered column would repeat in every row.
    for (const row of table.rows) {
      for (const [column, menu] of filters) row.cells[column].hidden = Boolean(menu.value);
    }
  };
  for (const heading of table.querySelectorAll("th[data-filter]")) {
    const first = heading.dataset.filter;
    const values = new Set(rows.map((row) => row.cells[heading.cellIndex].textContent));
    if (values.size < 2 && !first) continue;
    const menu = document.createElement("select");
    menu.add(new Option("(each)", ""));
    for (const value of values) menu.add(new Option(value, value, false, value === first));
    menu.addEventListener("change", apply);
    const label = document.createElement("label");
    label.append(`${heading.textContent} `, menu);
    sheet.querySelector(".filters").append(label);
    filters.push([heading.cellIndex, menu]);
  }
  apply();
}

for (const sheet of document.querySelectorAll(".sheet")) {
  const table = sheet.querySelector("table");
  for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(table, heading));
  addFilters(sheet);
}

for (const box of document.querySelectorAll(".key input")) {
  const show = () => {
    for (const line of document.querySelectorAll(`.panels .${box.value}`)) {
      line.classList.toggle("off", !box.checked);
      if (box.checked) line.parentNode.append(line); // On top of the grey ones.
      else line.parentNode.prepend(line);
    }
  };
  box.addEventListener("change", show);
  show();
}
