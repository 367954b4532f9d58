// Draws the picture. Text from memory enters the page only as text nodes or on the canvas, never as markup.
"use strict";

const $ = (selector) => document.querySelector(selector);
const picture = JSON.parse($("#picture").textContent);
const { facts, nodes, edges } = picture;
const MOST_ROWS = 60;
const MOST_LABELS = 120;
const TINTS = {
  commitment: "blue", state: "teal", event: "slate", decision: "violet", goal: "green", idea: "amber",
  question: "pink", preference: "olive", profile: "brown", finding: "red", concept: "teal",
  requested: "amber", planned: "blue", changed: "violet", waiting: "amber", unconfirmed: "red", reported: "teal", confirmed: "green",
};
const days = facts.flatMap((fact) => [...fact.phases, ...fact.steps].map(({ day }) => day));
const firstDay = days.reduce((a, b) => Math.min(a, b), picture.today);
// Nothing changes after this day, so the slider's last stop stands for every day since.
const lastDay = Math.min(picture.today, days.reduce((a, b) => Math.max(a, b), firstDay));
const dues = facts.flatMap((fact) => fact.steps.map((step) => step.due ?? lastDay));
const axisEnd = Math.min(lastDay + 30, dues.reduce((a, b) => Math.max(a, b), Math.max(lastDay, firstDay + 1)));
const state = { day: lastDay, off: new Set(), chosen: null, centre: null, moved: false, colours: {} };

const say = (key, values) => picture.texts[`viz.${key}`].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const fold = (text) => text.normalize("NFKC").toLowerCase();
const tint = (name) => TINTS[name] ?? "slate";
const dates = new Intl.DateTimeFormat(picture.language, { dateStyle: "medium", timeZone: "UTC" });
const percent = (day) => (100 * (Math.max(firstDay, Math.min(day, axisEnd)) - firstDay)) / (axisEnd - firstDay);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const small = (text) => element("small", {}, text);
const badge = (name, text) => element("span", { className: "badge", style: `--tint: var(--${tint(name)})` }, text);
const statusBadge = ({ status }) => badge(status, picture.texts[`status.${status}`] ?? picture.texts[`viz_status.${status}`]);
const mark = (className, more) => element("span", { className: `mark ${className}`, ...more });
const capped = (all, row) => [
  ...all.slice(0, MOST_ROWS).map(row),
  ...(all.length > MOST_ROWS ? [small(say("more", { count: all.length - MOST_ROWS }))] : []),
];

function badges(fact) {
  const { now } = fact;
  const status = now.status !== "holds" && statusBadge(now);
  return element("span", { className: "badges" }, badge(fact.kind, picture.kinds[fact.kind]), status, small(now.owner));
}

function stepItem(step) {
  const source = /^https?:\/\//i.test(step.source)
    ? element("a", { href: step.source, target: "_blank", rel: "noreferrer" }, say("source"))
    : small(step.source);
  return element(
    "li", { className: step.day > state.day ? "later" : "" },
    mark(step.observed ? "observed" : ""),
    element("b", {}, step.act), small(`${step.who} · ${step.when}`), step.target,
    step.excerpt && element("blockquote", {}, step.excerpt), source,
  );
}

function details(fact) {
  return [
    element("button", { className: "back", onclick: () => choose(null) }, say("back")),
    element("h2", {}, fact.text), badges(fact),
    small(fact.now.target && say("target", { date: fact.now.target })),
    element("ol", {}, ...fact.steps.map(stepItem)),
  ];
}

function listing(shown) {
  const row = (fact) => element("button", { className: "fact", onclick: () => choose(fact) }, fact.text, badges(fact));
  return [
    element("b", {}, [state.centre?.label, say("count", { count: shown.length.toLocaleString(picture.language) })].filter(Boolean).join(" · ")),
    small(say(shown.length ? "hint" : "nothing")), ...capped(shown, row),
  ];
}

function promiseRow(fact) {
  const at = (day) => `left: ${percent(day)}%`;
  const bars = fact.phases.map(({ day, status }, index) => {
    const end = fact.phases[index + 1]?.day ?? (["confirmed", "dropped"].includes(status) ? day : lastDay);
    const style = `${at(day)}; width: ${percent(end) - percent(day)}%; --tint: var(--${tint(status)})`;
    return element("span", { className: "phase", style });
  });
  const targets = fact.steps.filter((step) => step.target);
  const track = element(
    "span", { className: "track" }, element("span", { className: "cursor", style: at(state.day) }), ...bars,
    ...targets.map((step) => step.due && mark(step === targets.at(-1) ? "due" : "due moved", { style: at(step.due), title: step.target })),
    ...fact.steps.map((step) => mark(step.observed ? "observed" : "", { style: at(step.day), title: `${step.act} · ${step.when}` })),
  );
  const name = element("span", { className: "name" }, element("span", {}, `${fact.now.owner} · ${fact.text}`), statusBadge(fact.now));
  return element("button", { className: fact === state.chosen ? "row chosen" : "row", onclick: () => choose(fact) }, name, track);
}

function choose(fact, centre = null) {
  Object.assign(state, { chosen: fact, centre });
  update();
  $("aside").scrollTop = 0;
}

// Hiding, rather than removing, keeps every node in its place while the slider moves.
function update() {
  const words = fold($("#search").value).split(/\s+/).filter(Boolean);
  const ended = $("#ended").checked;
  const shown = facts.filter((fact) => {
    fact.now = fact.phases.findLast((phase) => phase.day <= state.day);
    const present = fact.now && (ended || fact.now.status !== "ended");
    return present && !state.off.has(fact.kind) && words.every((word) => fact.words.includes(word));
  });
  if (!shown.includes(state.chosen)) state.chosen = null;
  const touches = (fact) => fact.now.edges.some((index) => edges[index].ends.includes(state.centre));
  const listed = state.centre ? shown.filter(touches) : shown;
  const lit = new Set(state.chosen ? [state.chosen] : listed);
  for (const item of [...nodes, ...edges]) item.shown = item.lit = false;
  for (const fact of shown) {
    for (const item of fact.now.edges.flatMap((index) => [edges[index], ...edges[index].ends])) {
      item.shown = true;
      item.lit ||= lit.has(fact);
    }
  }
  const day = dates.format(state.day * 864e5);
  $("#shown-day").value = $("#day").ariaValueText = state.day === lastDay && lastDay < picture.today ? say("until_today", { day }) : day;
  $("aside").replaceChildren(...(state.chosen ? details(state.chosen) : listing(listed)));
  $("#promises").replaceChildren(...capped(listed.filter((fact) => fact.kind === "commitment"), promiseRow));
  graph.nodeVisibility((node) => node.shown).linkVisibility((edge) => edge.shown);
}

const radius = (node, scale) => (node.type === "person" ? 9 * Math.min(1, Math.sqrt(scale)) : 4.5 * Math.min(1, scale)) / scale;

function drawNode(node, pen, scale) {
  const size = radius(node, scale);
  pen.fillStyle = state.colours[node.type === "person" ? "ink" : "soft"] + (node.lit || !large ? "" : "40");
  pen.beginPath();
  if (node.type === "task") pen.rect(node.x - size, node.y - size, 2 * size, 2 * size);
  else pen.arc(node.x, node.y, size, 0, 2 * Math.PI);
  pen.fill();
}

// The most important labels come first, and one that would cover another waits for a closer zoom.
function drawLabels(pen, scale) {
  const taken = [];
  const [from, to] = [graph.screen2GraphCoords(0, 0), graph.screen2GraphCoords(graph.width(), graph.height())];
  Object.assign(pen, { textAlign: "center", textBaseline: "top", lineJoin: "round", lineWidth: 4 / scale, strokeStyle: state.colours.paper });
  for (const node of ranked) {
    if (!(large ? node.lit : node.shown) || node.x < from.x || node.x > to.x || node.y < from.y || node.y > to.y) continue;
    if (scale < 0.5 && node.type !== "person" && !state.chosen && !$("#search").value) break;
    const box = { x: node.x, y: node.y + radius(node, scale) + 4 / scale, half: (node.width / 2 + 4) / scale };
    if (taken.some((other) => Math.abs(other.y - box.y) < 15 / scale && Math.abs(other.x - box.x) < other.half + box.half)) continue;
    pen.font = font(node, scale);
    pen.fillStyle = state.colours[node.lit ? "ink" : "soft"];
    pen.strokeText(node.short, box.x, box.y);
    pen.fillText(node.short, box.x, box.y);
    if (taken.push(box) === MOST_LABELS) break;
  }
}

function drawEdgeLabel(edge, pen, scale) {
  const [a, b] = edge.ends;
  if (edge.fact !== state.chosen && (large || Math.hypot(b.x - a.x, b.y - a.y) * scale < 120)) return;
  // The middle of the library's curve.
  const x = (a.x + b.x + (b.y - a.y) * edge.bend) / 2;
  const y = (a.y + b.y - (b.x - a.x) * edge.bend) / 2;
  Object.assign(pen, { font: `${11 / scale}px ${family}`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { lineWidth: 6 / scale, strokeStyle: state.colours.paper, fillStyle: state.colours[tint(edge.fact.kind)] });
  pen.strokeText(edge.label, x, y);
  pen.fillText(edge.label, x, y);
}

function readColours() {
  const style = getComputedStyle(document.body);
  for (const name of ["paper", "ink", "soft", ...Object.values(TINTS)]) state.colours[name] = style.getPropertyValue(`--${name}`).trim();
}

const family = getComputedStyle(document.body).fontFamily;
const font = (node, scale) => `${node.type === "person" ? 700 : 400} ${(node.type === "person" ? 14 : 12) / scale}px ${family}`;
const ruler = element("canvas").getContext("2d");
const byId = new Map(nodes.map((node) => [node.id, node]));
const parallel = new Map();
for (const node of nodes) {
  const letters = [...node.label];
  node.short = letters.length > 28 ? `${letters.slice(0, 27).join("")}…` : node.label;
  ruler.font = font(node, 1);
  node.width = ruler.measureText(node.short).width;
}
for (const fact of facts) fact.words = fold([fact.text, ...fact.steps.map((step) => step.excerpt)].join(" "));
for (const edge of edges) {
  edge.fact = facts[edge.fact];
  edge.ends = [byId.get(edge.source), byId.get(edge.target)];
  edge.fact.words += fold(` ${edge.label} ${edge.ends[0].label} ${edge.ends[1].label}`);
  // Edges between the same two nodes fan out, so that each can be clicked.
  const pair = [edge.source, edge.target].sort().join("\n");
  const count = parallel.get(pair) ?? 0;
  parallel.set(pair, count + 1);
  const side = (count % 2 ? 1 : -1) * (edge.source < edge.target ? 1 : -1);
  edge.bend = edge.source === edge.target ? 0.4 + count * 0.2 : side * 0.3 * Math.sqrt(Math.ceil(count / 2));
}
const ranked = nodes.toSorted((a, b) => (b.type === "person") - (a.type === "person"));
const large = nodes.length > 300;

function fit() {
  const box = graph.getGraphBbox((node) => node.shown);
  if (!box) return;
  const scale = Math.min((graph.width() - 160) / (box.x[1] - box.x[0]), (graph.height() - 70) / (box.y[1] - box.y[0]));
  graph.centerAt((box.x[0] + box.x[1]) / 2, (box.y[0] + box.y[1]) / 2).zoom(Math.max(0.02, Math.min(scale, 3.5)));
}

// Without a pull to the middle, unconnected people drift apart. A weaker one sideways suits a wide window.
function gather(alpha) {
  for (const node of nodes) {
    node.vx -= node.x * alpha * 0.035;
    node.vy -= node.y * alpha * 0.14;
  }
}

readColours();
const graph = new ForceGraph($("#graph"))
  .nodeCanvasObject(drawNode)
  .nodePointerAreaPaint((node, colour, pen, scale) => {
    const size = radius(node, scale) + 1 / scale;
    pen.fillStyle = colour;
    pen.fillRect(node.x - size, node.y - size, 2 * size, 2 * size);
  })
  .linkCanvasObjectMode(() => "after")
  .linkCanvasObject(drawEdgeLabel)
  .onRenderFramePost(drawLabels)
  // The library would read a string as HTML.
  .nodeLabel((node) => element("span", {}, node.label))
  .linkLabel((edge) => element("span", {}, `${edge.label}: ${edge.fact.text}`))
  .linkColor((edge) => state.colours[tint(edge.fact.kind)] + (edge.lit ? "c0" : large ? "20" : "58"))
  .linkWidth((edge) => (edge.fact === state.chosen ? 3.5 : large ? 1 : 1.8))
  .linkLineDash((edge) => (["ended", "announced", "lapsed", "dropped"].includes(edge.fact.now?.status) ? [3, 3] : null))
  .linkDirectionalArrowLength((edge) => (edge.ends.every((node) => node.type === "subject") ? 7 : 0))
  .linkCurvature("bend")
  .linkHoverPrecision(large ? 2 : 8) // in a crowd, a wide edge would take its neighbours' clicks
  .onLinkClick((edge) => choose(edge.fact))
  .onNodeClick((node) => choose(null, node))
  .onBackgroundClick(() => choose(null))
  .d3Force("gather", gather)
  .d3AlphaDecay(large ? 0.07 : 0.0228)
  .d3AlphaMin(0.01)
  .warmupTicks(large ? 0 : 150)
  .onEngineTick(() => state.moved || fit())
  .onEngineStop(() => ($("#graph").ariaBusy = "false"));
graph.d3Force("charge").strength(large ? -40 : -220).theta(large ? 1.5 : 0.9);
graph.d3Force("link").distance(55);

for (const item of document.querySelectorAll("[data-text]")) item.textContent = say(item.dataset.text);
$("#about").textContent = picture.about;
$("#notice").textContent = picture.notice;
for (const item of document.querySelectorAll("nav, main, aside, footer, #search")) item.hidden = !facts.length;
$("#empty").hidden = facts.length > 0;
for (const [kind, name] of Object.entries(picture.kinds)) {
  const chip = element("button", { ariaPressed: "true", style: `--tint: var(--${tint(kind)})` }, name);
  chip.onclick = () => {
    if (!state.off.delete(kind)) state.off.add(kind);
    chip.ariaPressed = String(!state.off.has(kind));
    update();
  };
  $("#kinds").append(chip);
}
Object.assign($("#search"), { placeholder: say("search"), ariaLabel: say("search") }).oninput = () => {
  choose(null);
  fit();
};
Object.assign($("#day"), { min: firstDay, max: lastDay, value: lastDay, ariaLabel: say("day") }).oninput = (event) => {
  state.day = event.target.valueAsNumber;
  update();
};
// The slider shares its axis with the promises below it. Its thumb is 16 pixels wide.
$("#day").style.width = `calc((100% - 16px) * ${percent(lastDay) / 100} + 16px)`;
$("#promises").style.setProperty("--rows", facts.filter((fact) => fact.kind === "commitment").length);
for (const day of new Set([0, 0.25, 0.5, 0.75].map((part) => Math.round(firstDay + part * (axisEnd - firstDay))))) {
  $("#axis").append(element("small", { style: `left: ${percent(day)}%` }, dates.format(day * 864e5)));
}
$("#ended").onchange = update;
$("#fit").onclick = fit;
for (const name of ["pointerdown", "wheel"]) $("#graph").addEventListener(name, () => (state.moved = true), { capture: true, passive: true });
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  readColours();
  update();
};
new ResizeObserver(() => {
  graph.width($("main").clientWidth).height($("main").clientHeight);
  if (!state.moved) fit();
}).observe($("main"));
update();
// People come last, so that they are drawn on top.
graph.graphData({ nodes: ranked.toReversed(), links: edges });
