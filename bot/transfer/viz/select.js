// What a view shows: the facts of its day that pass its filters, and as much of their graph as can be read.
"use strict";

const $ = (selector) => document.querySelector(selector);
const picture = JSON.parse($("#picture").textContent);
const { facts, nodes, edges } = picture;
const TINTS = {
  commitment: "blue", state: "teal", event: "slate", decision: "violet", goal: "green", idea: "amber",
  question: "pink", preference: "olive", profile: "brown", finding: "brown", concept: "teal",
  requested: "amber", planned: "blue", changed: "violet", waiting: "amber", unconfirmed: "red", reported: "teal", confirmed: "green",
};
const days = facts.flatMap((fact) => [...fact.phases, ...fact.steps].map(({ day }) => day));
const firstDay = days.reduce((a, b) => Math.min(a, b), picture.today);
// Nothing changes after this day, so the slider's last stop stands for every day since.
const lastDay = Math.min(picture.today, days.reduce((a, b) => Math.max(a, b), firstDay));
const dues = facts.flatMap((fact) => fact.steps.map((step) => step.due ?? lastDay));
const axisEnd = Math.min(lastDay + 30, dues.reduce((a, b) => Math.max(a, b), Math.max(lastDay, firstDay + 1)));
const START = { day: lastDay, search: "", kinds: [], waits: false, ended: false, node: null, edge: null, fact: null, more: 1, depth: 0 };

const say = (key, values) => picture.texts[key.includes(".") ? key : `viz.${key}`].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const fold = (text) => text.normalize("NFKC").toLowerCase();
const tint = (name) => TINTS[name] ?? "slate";
const number = (count) => count.toLocaleString(picture.language);
const isOver = (fact) => ["ended", "lapsed"].includes(fact.now.status);
const isWait = (edge) => edge.type === "waits_on";
const edgesOf = (phase) => phase.edges.map((index) => edges[index]);
const nodesOf = (phase) => Object.keys(phase.places).map((index) => nodes[index]);

// A page is whole, so it lifts the filters that led to it.
const pageOf = (node) => ({ node: node.id, edge: null, fact: null, search: "", kinds: [], waits: false, more: 1 });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

nodes.forEach((node, place) => {
  const names = [node.label, ...node.aliases];
  const typeName = picture.texts[`viz_type.${node.type}`] ?? node.type;
  // Korean names are spaced either way.
  Object.assign(node, { place, typeName, words: fold([...names, ...names.map((name) => name.replaceAll(" ", ""))].join(" ")) });
});
for (const edge of edges) {
  edge.ends = edge.ends.map((index) => nodes[index]);
  edge.id = [edge.ends[0].id, edge.label, edge.ends[1].id].join(" ");
}
for (const fact of facts) {
  const said = [fact.text, picture.kinds[fact.kind], ...fact.steps.map((step) => step.excerpt)];
  for (const phase of fact.phases) {
    const drawn = [...nodesOf(phase).map((node) => node.words), ...edgesOf(phase).map((edge) => edge.label)];
    phase.words = fold([...said, phase.owner, ...drawn].join(" "));
    phase.statusWords = fold(` ${picture.statusWords[phase.status]} ${phase.waits ? picture.statusWords.waiting : ""}`);
  }
}

function select(view) {
  const words = fold(view.search).split(/\s+/).filter(Boolean);
  const [node, edge] = [nodes.find(({ id }) => id === view.node), edges.find(({ id }) => id === view.edge)];
  // Only from a word's start: "confirmed" does not mean "unconfirmed".
  const isStatus = (phase, word) => phase.statusWords.includes(` ${word}`);
  const fits = (fact, phase) =>
    (!view.kinds.length || view.kinds.includes(fact.kind)) && (!view.waits || phase.waits) && (!node || node.place in phase.places) &&
    words.every((word) => phase.words.includes(word) || isStatus(phase, word));
  for (const fact of facts) fact.now = fact.phases.findLast((phase) => phase.day <= view.day);
  const fact = facts.find(({ id, now }) => now && id === view.fact);
  const known = facts.filter((one) => one.now && fits(one, one.now));
  const asksForEnded = (one) => words.length && words.every((word) => word.length > 1 && isStatus(one.now, word));
  const shown = known.filter((one) => one === fact || view.ended || !isOver(one) || asksForEnded(one));
  const wanted = (one) => (!node || one.ends.includes(node)) && (!view.waits || isWait(one));
  for (const item of [...nodes, ...edges]) item.facts = [];
  for (const one of shown) {
    const all = edgesOf(one.now);
    // A wait that names nobody is still drawn, and so is a name that only has an alias.
    const own = one === fact || !(node || all.some(wanted)) ? all : all.filter(wanted);
    for (const item of new Set([...own, ...(own.length ? own.flatMap(({ ends }) => ends) : node ? [node] : nodesOf(one.now))])) item.facts.push(one);
  }
  const ever = new Set(facts.flatMap((one) => one.phases.filter((phase) => fits(one, phase)).flatMap(edgesOf)).filter(wanted));
  return { view, words, node, edge, fact, known, shown, ever };
}

// Thousands of nodes have no room for their names, so the picture takes what matters most: what was chosen, waits, relations.
// Room that is left goes to the edges of other days, which keeps every node in its place while the slider moves.
function readable({ fact, ever }, room) {
  const isTelling = (edge) => edge.relation && !["about", "touches"].includes(edge.type);
  const rank = (edge) => (!edge.facts.length ? 0 : edge.facts.includes(fact) ? 4 : isWait(edge) ? 3 : isTelling(edge) ? 2 : 1);
  const weight = ({ ends }) => Math.min(ends[0].facts.length, ends[1].facts.length);
  const candidates = edges.filter((edge) => edge.facts.length || ever.has(edge));
  const taken = new Set();
  const crowded = candidates.filter((edge) => edge.facts.length).length > room.edges;
  for (const edge of candidates.sort((a, b) => rank(b) - rank(a) || weight(b) - weight(a))) {
    // In a crowd, any two names have some promise between them, and drawing those would bury the waits.
    if (crowded && rank(edge) < 2 && room.nodes < 1) break;
    const fresh = edge.ends.filter((end) => !taken.has(end));
    if (room.edges < 1 || room.nodes < fresh.length) continue;
    room = { edges: room.edges - 1, nodes: room.nodes - fresh.length };
    for (const item of [edge, ...fresh]) taken.add(item);
  }
  const joined = new Set(candidates.filter((edge) => edge.facts.length).flatMap(({ ends }) => ends));
  for (const node of nodes.filter((one) => one.facts.length && !joined.has(one)).slice(0, room.nodes)) taken.add(node);
  return { nodes: nodes.filter((node) => taken.has(node)), links: edges.filter((edge) => taken.has(edge)) };
}
