// The page's controls. What is shown always follows from them, and the history remembers them.
const PRINT_WIDTH = 860, MOST_SETUPS_IN_PRINT = 8;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const views = new Map(); // For each table and figure, the function that brings it up to date.
let printing = false;

function addMenu(controls, key, values, first) {
  const menu = document.createElement("select"), label = document.createElement("label");
  menu.autocomplete = "off"; // Else the browser restores it after Back, and tells no one.
  menu.dataset.key = key;
  for (const value of values) menu.add(new Option(value || "(each)", value, false, value === first));
  label.append(`${key[0].toUpperCase()}${key.slice(1)} `, menu);
  controls.append(label);
  return menu;
}

function addButton(controls, text, action) {
  controls.append(Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick: action }));
}

function save(blob, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
}

// A review's chart holds every setup's curves. This one has those that are ticked.
function withTicked(chart) {
  const { colours, dashes } = study.series;
  const look = (i) => ({ colour: colours[i % colours.length], dash: dashes[i % dashes.length], width: 1.4, opacity: 1 });
  const looks = new Map(all(".key :checked").map((box, i) => [box.value, look(i)]));
  const marks = (panel) => panel.marks.filter((mark) => !mark.name || looks.has(mark.name)).map((mark) => ({ ...mark, look: looks.get(mark.name) ?? mark.look }));
  const legend = [...looks].map(([setup, look]) => [look, setup]);
  return { ...chart, legend, panels: chart.panels.map((panel) => ({ ...panel, marks: marks(panel) })) };
}

function setUpFigure(figure) {
  const name = figure.dataset.chart, choices = study.charts[name], review = figure.closest(".card")?.dataset.review;
  const controls = figure.querySelector(".controls"), drawing = figure.querySelector(".drawing");
  const menus = (figure.dataset.menus?.match(/\w+/g) ?? []).map((key, i) => {
    const menu = addMenu(controls, key, new Set(choices.map(([values]) => values[i])), choices[0][0][i]);
    menu.parentNode.hidden = menu.length < 2;
    return menu;
  });
  const chosen = () => {
    if (review !== undefined) return [withTicked(choices.find(([[own]]) => own === review)[1])];
    const each = (menu) => printing && menu.dataset.key === "setup" && menu.length <= MOST_SETUPS_IN_PRINT;
    return choices.filter(([values]) => menus.every((menu, i) => each(menu) || menu.value === values[i])).map(([, chart]) => chart);
  };
  addButton(controls, "Save SVG", () => chosen().forEach((chart) => save(svgFile(chart), `${review ?? name}.svg`)));
  addButton(controls, "Save PNG", () => chosen().forEach(async (chart) => save(await pngFile(chart), `${review ?? name}.png`)));
  return () => {
    const drawn = chosen().map((chart) => drawChart(chart, printing ? PRINT_WIDTH : Math.min(Math.max(figure.clientWidth, 280), 1000)));
    for (const svg of drawn) svg.setAttribute("aria-label", figure.querySelector("figcaption b")?.textContent ?? `Curves of ${review}`);
    drawing.replaceChildren(...(drawn.length ? drawn : ["No results match these choices."]));
  };
}

// A review's own rows of the tables that have all reviews, made when they are first wanted.
function fillCard(card) {
  const details = card.querySelector("details");
  if (details.children.length > 1) return;
  for (const source of all("#table-by_review, #table-crossval_by_review, #table-stragglers").sort((a, b) => a.id.localeCompare(b.id))) {
    const sheet = source.cloneNode(true);
    sheet.dataset.file = `${card.dataset.review} ${source.id.slice(6)}`;
    sheet.removeAttribute("id");
    sheet.querySelector(".controls").replaceChildren();
    sheet.querySelector("dl")?.remove();
    for (const row of all("tbody tr", sheet)) if (row.cells[0].textContent !== card.dataset.review) row.remove();
    for (const heading of all("[data-filter]", sheet)) delete heading.dataset.filter;
    // Here it is the setup that names a row.
    const setup = sheet.querySelector("[data-key=setup]").cellIndex;
    for (const row of all("tr", sheet)) row.prepend(row.cells[setup]);
    sheet.querySelector(".empty").textContent = "None in this review.";
    details.append(sheet);
    setUpSheet(sheet)();
  }
}

function followLink() {
  const card = all(".card").find((one) => `#${one.id}` === location.hash);
  if (card) card.querySelector("details").open = true;
}

const inputs = () => all("select, .key input");
const remember = () => history.replaceState(inputs().map((one) => (one.type === "checkbox" ? one.checked : one.value)), "");

function refresh(selector) {
  for (const [element, update] of views) if (element.matches(selector)) update();
}

function change({ target }) {
  if (target.type === "checkbox") refresh(".card figure");
  else {
    const twins = all(`select[data-key="${target.dataset.key}"]`, target.closest("[data-linked]") ?? target.parentNode);
    for (const menu of twins.filter((menu) => [...menu.options].some((option) => option.value === target.value))) {
      menu.value = target.value;
      views.get(menu.closest(".sheet, figure"))();
    }
  }
  remember();
}

// Paper has no controls, so it gets every row and every folded part.
function prepare(begins) {
  printing = begins;
  for (const details of all("details:not(.card details)")) {
    if (begins) details.dataset.was ??= details.open;
    details.open = begins || details.dataset.was === "true";
    if (!begins) delete details.dataset.was;
  }
  refresh(begins ? "figure" : "*");
  if (begins) for (const sheet of all(".sheet[id]")) filter(sheet, []);
}

unpack().then(() => {
  for (const sheet of all(".sheet")) views.set(sheet, setUpSheet(sheet));
  for (const figure of all("figure")) views.set(figure, setUpFigure(figure));
  if (history.state?.length === inputs().length) {
    inputs().forEach((one, i) => (one[one.type === "checkbox" ? "checked" : "value"] = history.state[i]));
  }
  refresh("*");
  for (const card of all(".card")) card.querySelector("details").addEventListener("toggle", () => fillCard(card));
  followLink();
  // The figures have only now taken up their room.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") document.getElementById(location.hash.slice(1))?.scrollIntoView();

  let width = innerWidth;
  addEventListener("resize", () => setTimeout(() => width !== (width = innerWidth) && refresh("figure"), 100));
  addEventListener("change", change);
  addEventListener("popstate", () => (followLink(), remember())); // Unlike hashchange, it comes at once.
  addEventListener("beforeprint", () => prepare(true));
  addEventListener("afterprint", () => prepare(false));
  document.body.dataset.ready = "";
});
