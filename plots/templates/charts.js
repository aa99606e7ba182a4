// Draws the charts of plots/chart.py as SVG, to a given width, with text of one size at any width.
const INK = "#222222", GREY = "#767676", FAINT = "#ececec";
const FONT = "Helvetica, Arial, sans-serif", SIZE = 12, LINE = 15;
const POINT = 1.35, INCH = 105; // In pixels.
const SHAPES = {
  o: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0", s: "M-1-1H1V1H-1Z", "^": "M0-1L1 1H-1Z", v: "M0 1L1-1H-1Z",
  "<": "M-1 0L1-1V1Z", ">": "M1 0L-1-1V1Z", D: "M0-1.4L1.4 0L0 1.4L-1.4 0Z", "|": "M0-1V1",
  P: "M-.3-1H.3V-.3H1V.3H.3V1H-.3V.3H-1V-.3H-.3Z", X: "M-.5-1L0-.5L.5-1L1-.5L.5 0L1 .5L.5 1L0 .5L-.5 1L-1 .5L-.5 0L-1-.5Z",
};
const ruler = document.createElement("canvas").getContext("2d");
const tip = document.getElementById("tip");
let study; // What plots/page_charts.py packed.

async function unpack() {
  const bytes = Uint8Array.from(atob(PACKED), (letter) => letter.charCodeAt(0));
  study = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  study.arrays = study.arrays.map(([unit, steps, blanks]) => {
    let sum = 0;
    const values = steps.map((step) => unit * (sum += step));
    for (const place of blanks) values[place] = null;
    return values;
  });
}

const numbers = (given) => (typeof given === "number" ? study.arrays[given] : given);
const lookOf = (given) => (typeof given === "number" ? study.looks[given] : given);
const most = (values) => Math.max(0, ...values);

function add(parent, tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  parent?.append(node);
  return node;
}

function widthOf(text, size = SIZE) {
  ruler.font = `${size}px ${FONT}`;
  return most(text.split("\n").map((line) => ruler.measureText(line).width));
}

function wrap(text, width, size = SIZE) {
  const lines = [];
  for (const paragraph of text ? text.replace(/[\x00-\x09\x0b-\x1f]/g, " ").split("\n") : []) {
    lines.push("");
    // Only a word too long for any line is split.
    for (const piece of paragraph.split(/(?<= )/).flatMap((word) => (widthOf(word.trim(), size) > width ? [...word] : [word]))) {
      if (lines.at(-1) && widthOf((lines.at(-1) + piece).trim(), size) > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

function write(parent, lines, x, y, attributes = {}) {
  lines.forEach((line, i) => (add(parent, "text", { x, y: y + LINE * i + 11, ...attributes }).textContent = line));
}

function stroke(look) {
  const width = POINT * look.width;
  const dashes = look.dash.map((length) => length * width).join(" ") || "none";
  return { fill: "none", stroke: look.colour, "stroke-width": width, "stroke-dasharray": dashes, opacity: look.opacity };
}

function marker(parent, look, x, y, size = look.size, colour = look.colour) {
  const radius = (POINT * size) / 2;
  return add(parent, "path", {
    d: SHAPES[look.marker], transform: `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${radius})`,
    fill: look.hollow ? "#fff" : colour, stroke: colour, "stroke-width": 1.3 / radius, opacity: look.opacity,
  });
}

// The runs of points without a blank, each as a list of "x y".
function runs(xs, ys, toX, toY) {
  const found = [[]];
  xs.forEach((x, i) => (x === null || ys[i] === null ? found.push([]) : found.at(-1).push(`${toX(x).toFixed(1)} ${toY(ys[i]).toFixed(1)}`)));
  return found.filter((run) => run.length);
}

function drawMark(area, mark, toX, toY, targets) {
  const look = lookOf(mark.look), xs = numbers(mark.x), ys = numbers(mark.y);
  if (mark.kind === "line") {
    if (mark.band) {
      const [low, high] = mark.band.map((side) => runs(xs, numbers(side), toX, toY));
      const d = low.map((run, i) => `M${run.join("L")}L${high[i].reverse().join("L")}Z`).join("");
      area.prepend(add(null, "path", { d, fill: look.colour, opacity: study.series.bandOpacity }));
    }
    add(area, "path", { d: runs(xs, ys, toX, toY).map((run) => `M${run.join("L")}`).join(""), ...stroke(look) });
    if (!look.marker) return;
  }
  const at = (given, i) => numbers(given)[i] ?? numbers(given)[0];
  xs.forEach((x, i) => {
    if (x === null || ys[i] === null) return;
    const target = { x: toX(x), y: toY(ys[i]), reach: [12, 12], text: mark.texts?.[i] };
    if (mark.kind === "texts") {
      return write(area, [target.text], target.x, target.y - 7, { "text-anchor": "middle", fill: look.colour, "font-size": 11 });
    }
    if (mark.kind === "boxes") {
      const width = Math.abs(toX(x + at(mark.extent[0], i)) - target.x), height = Math.abs(toY(ys[i] + at(mark.extent[1], i)) - target.y);
      const fill = mark.colours?.[i] ?? look.colour;
      add(area, "rect", { x: target.x - width / 2, y: target.y - height / 2, width, height, fill, opacity: look.opacity });
      target.reach = [width / 2 + 1, height / 2 + 1];
    } else marker(area, look, target.x, target.y, mark.sizes && at(mark.sizes, i), mark.colours?.[i]);
    if (target.text) targets.push(target);
  });
}

function position(scale, from, to) {
  const bend = scale.kind === "log" ? Math.log : (value) => value;
  return (value) => from + ((to - from) * (bend(value) - bend(scale.low))) / (bend(scale.high) - bend(scale.low));
}

function valueText(scale, value) {
  if (scale.kind !== "percent") return Number(value.toPrecision(4)).toLocaleString("en", { maximumSignificantDigits: 6 });
  // As in the tables, a recall is rounded down, so that a near miss never reads as a hit.
  return `${((scale.floors ? Math.floor(value * 1000 + 1e-6) : Math.round(value * 1000)) / 10).toFixed(1)}%`;
}

// What lies under the pointer: the nearest mark that has a text, or else each named line's value.
function reading(panel, targets, toX, x, y) {
  const distance = (target) => Math.hypot(target.x - x, target.y - y);
  const near = targets.filter(({ reach, ...target }) => Math.abs(target.x - x) <= reach[0] && Math.abs(target.y - y) <= reach[1]);
  if (near.length) return { text: near.sort((a, b) => distance(a) - distance(b))[0].text };
  const lines = panel.marks.filter((mark) => mark.name);
  if (!lines.length) return null;
  const at = lines.flatMap((line) => numbers(line.x)).reduce((a, b) => (Math.abs(toX(b) - x) < Math.abs(toX(a) - x) ? b : a));
  const values = lines.map((line) => {
    const i = numbers(line.x).indexOf(at);
    const [value, low, high] = [line.y, ...(line.band ?? [])].map((one) => numbers(one)[i] ?? null).map((one) => one !== null && valueText(panel.y, one));
    return `${line.name}: ${value || "–"}${low ? ` (${low} to ${high})` : ""}`;
  });
  return { x: toX(at), text: [`${panel.x.label}: ${valueText(panel.x, at)}`, ...values].join("\n") };
}

function addHover(svg, panel, box, targets, toX) {
  const cursor = add(svg, "path", { class: "hover", stroke: GREY });
  const sensor = add(svg, "rect", { class: "hover", ...box, fill: "transparent" });
  const point = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const found = event.type !== "pointerleave" && reading(panel, targets, toX, at.x, at.y);
    cursor.setAttribute("d", found?.x ? `M${found.x} ${box.y}v${box.height}` : "");
    tip.hidden = !found;
    if (!found) return;
    tip.textContent = found.text;
    tip.style.left = 0;
    tip.style.left = `${Math.max(0, Math.min(event.pageX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${event.pageY + 16}px`;
  };
  for (const type of ["pointermove", "pointerdown", "pointerleave"]) sensor.addEventListener(type, point);
}

function drawPanel(svg, panel, box, names, ownY) {
  const bottom = box.y + box.height, right = box.x + box.width;
  const toX = position(panel.x, box.x, right), toY = position(panel.y, bottom, box.y);
  let grid = "";
  panel.y.ticks.forEach(([value], i) => {
    if (panel.y.kind !== "rows" || i) grid += `M${box.x} ${toY(panel.y.kind === "rows" ? value - 0.5 : value)}H${right}`;
    if (ownY) write(svg, names[i], box.x - 5, toY(value) - (LINE * names[i].length) / 2 + 0.5, { "text-anchor": "end" });
  });
  const places = panel.x.ticks.map(([value]) => toX(value)), widest = most(panel.x.ticks.map(([, text]) => widthOf(text)));
  const crowded = places.some((x, i) => i && x - places[i - 1] < widest + 3);
  for (const [i, [value, text]] of panel.x.ticks.entries()) {
    if (panel.x.kind === "columns") write(svg, [text], 0, -7, { "text-anchor": "end", transform: `translate(${toX(value)} ${bottom + 8}) rotate(-50)` });
    else {
      grid += `M${toX(value)} ${box.y}V${bottom}`;
      if (!(crowded && i % 2)) write(svg, [text], toX(value), bottom + 4, { "text-anchor": "middle" });
    }
  }
  add(svg, "path", { d: grid, stroke: FAINT });
  // An inner <svg> cuts off what lies outside the panel.
  const area = add(svg, "svg", { ...box, viewBox: `${box.x} ${box.y} ${box.width} ${box.height}` });
  const targets = [];
  for (const mark of panel.marks) drawMark(area, mark, toX, toY, targets);
  add(svg, "path", { d: `M${box.x} ${box.y}V${bottom}H${right}`, stroke: GREY, fill: "none" });
  addHover(svg, panel, box, targets, toX);
}

function drawLegend(svg, legend, width, top) {
  const labels = legend.map(([, label]) => wrap(label, width - 42));
  const across = Math.min(width, 54 + most(labels.flat().map((line) => widthOf(line))));
  const columns = Math.floor(width / across);
  for (let first = 0; first < legend.length; first += columns) {
    const row = labels.slice(first, first + columns);
    row.forEach((lines, i) => {
      const look = lookOf(legend[first + i][0]), x = 2 + i * across;
      if (look.width) add(svg, "path", { d: `M${x} ${top + 7}h30`, ...stroke(look) });
      else if (look.marker) marker(svg, look, x + 15, top + 7);
      else add(svg, "rect", { x, y: top + 1, width: 30, height: 12, fill: look.colour, opacity: look.opacity });
      write(svg, lines, x + 38, top);
    });
    top += 3 + LINE * most(row.map((lines) => lines.length));
  }
  return top;
}

function drawChart(chart, room) {
  const { panels } = chart;
  const names = panels.map(({ y }) => y.ticks.map(([, text]) => wrap(text, Math.min(260, 0.36 * room))));
  const ticksWidth = 8 + most([...new Set(names.flat(2))].map((line) => widthOf(line)));
  const height = most(panels.map(({ y }, i) =>
    y.kind === "rows" ? Math.max(70, names[i].length * most([INCH * chart.height, ...names[i].map((lines) => LINE * lines.length + 4)])) : INCH * chart.height));
  const yLabels = panels.map(({ y }) => wrap(y.label, height + 30));
  const left = ticksWidth + most(yLabels.map((lines) => lines.length && LINE * lines.length + 4));
  const sameY = (i) => JSON.stringify(panels[i].y) === JSON.stringify(panels[i - 1].y);
  const gapFor = (n) => (panels.every((_, i) => i % n === 0 || sameY(i)) ? 42 : left + 22);
  const acrossFor = (n) => (room - left - 20 - gapFor(n) * (n - 1)) / n;
  const least = panels[0].y.kind === "rows" ? 110 : 130;
  let columns = Math.min(chart.columns, panels.length);
  while (columns > 1 && acrossFor(columns) < least) columns = columns === 4 ? 2 : 1;
  const across = Math.min(acrossFor(columns), 520), gap = gapFor(columns);
  const width = Math.max(left + 20 + columns * across + gap * (columns - 1), Math.min(room, 600));

  const svg = add(null, "svg", { role: "img", "font-family": FONT, "font-size": SIZE, fill: INK });
  add(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  const title = wrap(chart.title, width, 14);
  write(svg, title, 0, 4, { "font-size": 14 });
  let top = 8 + (title.length && LINE * title.length + 6);
  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns);
    const titles = row.map((panel) => wrap(panel.title, across + 18));
    const xLabels = row.map((panel) => wrap(panel.x.label, across + 30));
    const ticksHeight = most(row.map(({ x }) => (x.kind === "columns" ? 18 + 0.77 * most(x.ticks.map(([, text]) => widthOf(text))) : 21)));
    top += 6 + LINE * most(titles.map((lines) => lines.length));
    row.forEach((panel, i) => {
      const n = first + i, box = { x: left + i * (across + gap), y: top, width: across, height }, ownY = !i || !sameY(n);
      write(svg, titles[i], box.x, top - 6 - LINE * titles[i].length);
      write(svg, xLabels[i], box.x + across / 2, top + height + ticksHeight, { "text-anchor": "middle" });
      const transform = `translate(${box.x - left} ${top + height / 2}) rotate(-90)`;
      if (ownY) write(svg, yLabels[n], 0, 0, { "text-anchor": "middle", transform });
      drawPanel(svg, panel, box, names[n], ownY);
    });
    top += height + ticksHeight + 8 + LINE * most(xLabels.map((lines) => lines.length));
  }
  top = drawLegend(svg, chart.legend, width, top);
  const notes = wrap([...chart.notes, study.note].join(" ").trim(), width, 11);
  write(svg, notes, 0, top + 2, { "font-size": 11, fill: GREY });
  top += 6 + LINE * notes.length;
  for (const [name, value] of Object.entries({ width, height: top, viewBox: `0 0 ${width} ${top}` })) svg.setAttribute(name, value);
  return svg;
}

function svgFile(chart) {
  const svg = drawChart(chart, 900);
  for (const node of svg.querySelectorAll(".hover")) node.remove();
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function pngFile(chart) {
  const image = new Image(), canvas = document.createElement("canvas");
  image.src = URL.createObjectURL(svgFile(chart));
  await image.decode();
  [canvas.width, canvas.height] = [3 * image.width, 3 * image.height];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
