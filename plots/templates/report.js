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
  const rows = [...sheet.querySelectorAll("tbody tr")];
  const filters = [];
  const apply = () => {
    for (const row of rows) {
      row.hidden = filters.some(([column, menu]) => menu.value && menu.value !== row.cells[column].textContent);
    }
  };
  for (const heading of sheet.querySelectorAll("th[data-filter]")) {
    const values = new Set(rows.map((row) => row.cells[heading.cellIndex].textContent));
    if (values.size < 2) continue;
    const menu = document.createElement("select");
    menu.add(new Option("(no filter)", ""));
    for (const value of values) menu.add(new Option(value, value, false, value === heading.dataset.filter));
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
