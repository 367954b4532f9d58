// The side panel and the promises' timelines. Text from memory enters the page only as text nodes, never as markup.

const MOST_ROWS = 60;
const MOST_IN_A_SECTION = 12;
const dates = new Intl.DateTimeFormat(picture.language, { dateStyle: "medium", timeZone: "UTC" });
const percent = (day) => (100 * (Math.max(firstDay, Math.min(day, axisEnd)) - firstDay)) / (axisEnd - firstDay);

const small = (text) => element("small", {}, text);
const badge = (name, text) => element("span", { className: "badge", style: `--tint: var(--${tint(name)})` }, text);
const button = (className, change, ...children) => element("button", { className, onclick: () => go(change) }, ...children);
const heading = (text) => element("h2", { tabIndex: -1 }, text);
const statusBadge = ({ status }) => badge(status, picture.texts[`status.${status}`] ?? picture.texts[`viz_status.${status}`]);
const mark = (className, more) => element("span", { className: `mark ${className}`, ...more });
const open = (fact) => ({ fact: fact.id });

function capped(all, row, most = MOST_ROWS) {
  if (all.length <= most) return all.map(row);
  const more = element("button", { className: "link more" }, say("more", { count: number(all.length - most) }));
  more.onclick = () => {
    const rest = capped(all.slice(most), row);
    more.replaceWith(...rest);
    rest[0].focus();
  };
  return [...all.slice(0, most).map(row), more];
}

const section = (title, all, row, most = MOST_IN_A_SECTION) =>
  all.length > 0 && element("section", {}, element("h3", {}, title), ...capped(all, row, most));

function badges(fact) {
  const { now } = fact;
  const status = now.status !== "holds" && statusBadge(now);
  return element("span", { className: "badges" }, badge(fact.kind, picture.kinds[fact.kind]), status, small(now.owner));
}

function stepItem(step, day) {
  const source = /^https?:\/\//i.test(step.source)
    ? element("a", { href: step.source, target: "_blank", rel: "noreferrer" }, say("source"))
    : small(step.source);
  return element(
    "li", { className: step.day > day ? "later" : "" },
    mark(step.observed ? "observed" : ""),
    element("b", {}, step.act), small(`${step.who} · ${step.when}`), step.target,
    step.excerpt && element("blockquote", {}, step.excerpt), source,
  );
}

const factRow = (fact) => button("fact", open(fact), fact.text, badges(fact));
const nameChip = (node) => button("entity", pageOf(node), shorten(node.label, 40), " ", small(node.typeName));

function waitRow(fact) {
  const [who, whom] = edgesOf(fact.now).find(isWait)?.ends ?? [];
  const pair = who ? `${who.label} → ${whom.label}` : [fact.now.owner, fact.now.condition].filter(Boolean).join(" → ");
  return button("fact wait", open(fact), element("b", {}, pair), small([fact.text, who && fact.now.condition].filter(Boolean).join(" · ")));
}

function details({ fact, view }) {
  return [
    heading(fact.text), badges(fact),
    small(fact.now.target && say("target", { date: fact.now.target })),
    small(fact.now.condition && say("condition", { condition: fact.now.condition })),
    element("ol", {}, ...fact.steps.map((step) => stepItem(step, view.day))),
    section(say("entities"), nodesOf(fact.now), nameChip),
  ];
}

function entityPage({ node, known }) {
  const isSubject = (edge) => edge.ends[1].type === "subject";
  const around = edges.filter((edge) => edge.facts.length && edge.ends.includes(node)).sort((a, b) => b.relation - a.relation || isSubject(a) - isSubject(b));
  const neighbours = [...new Set(around.flatMap(({ ends }) => ends))].filter((other) => other !== node);
  const under = (name) => known.filter((fact) => fact.now.places[node.place].includes(name));
  const row = (name) => (["waits_on", "awaited_by"].includes(name) ? waitRow : factRow);
  return [
    heading(node.label), small(node.typeName),
    node.aliases.length > 0 && small(say("page.aliases", { names: node.aliases.join(", ") })),
    !known.length && small(say("nothing")),
    section(say("neighbours"), neighbours, nameChip),
    ...picture.sections.map((name) => section(say(`page.${name}`), under(name), row(name))),
  ];
}

function listing({ view, words, edge, shown }) {
  if (edge) return [heading(sentence(edge)), ...capped(edge.facts, factRow), section(say("entities"), edge.ends, nameChip)];
  const named = (node) => words.length > 0 && words.every((word) => node.words.includes(word));
  const present = nodes.filter((node) => node.facts.length).sort((a, b) => named(b) - named(a) || b.facts.length - a.facts.length);
  const waits = shown.filter((fact) => fact.now.waits);
  const parts = [section(say("waits"), waits, waitRow, view.waits ? MOST_ROWS : 5), section(say("entities"), present, nameChip)];
  return [
    heading(say("count", { count: number(shown.length) })),
    small(say(shown.length ? "hint" : view.waits ? "no_waits" : "nothing")),
    ...(present.some(named) && !view.waits ? parts.reverse() : parts),
    !view.waits && section(say("facts"), shown, factRow, MOST_ROWS),
  ];
}

function sidePanel(selection) {
  const back = selection.view.depth > 0 && element("button", { className: "link", onclick: () => history.back() }, say("back"));
  return [back, ...(selection.fact ? details : selection.node && !selection.edge ? entityPage : listing)(selection)].filter(Boolean);
}

function promiseRow(fact, { view, fact: chosen }) {
  const at = (day) => `left: ${percent(day)}%`;
  const bars = fact.phases.map(({ day, status }, index) => {
    const end = fact.phases[index + 1]?.day ?? (["confirmed", "dropped", "ended"].includes(status) ? day : lastDay);
    const style = `${at(day)}; width: ${percent(end) - percent(day)}%; --tint: var(--${tint(status)})`;
    return element("span", { className: "phase", style });
  });
  const targets = fact.steps.filter((step) => step.target);
  const track = element(
    "span", { className: "track" }, element("span", { className: "cursor", style: at(view.day) }), ...bars,
    ...targets.map((step) => step.due && mark(step === targets.at(-1) ? "due" : "due moved", { style: at(step.due), title: step.target })),
    ...fact.steps.map((step) => mark(step.observed ? "observed" : "", { style: at(step.day), title: `${step.act} · ${step.when}` })),
  );
  const name = element("span", { className: "name" }, element("span", {}, `${fact.now.owner} · ${fact.text}`), statusBadge(fact.now));
  return button(fact === chosen ? "row chosen" : "row", open(fact), name, track);
}
