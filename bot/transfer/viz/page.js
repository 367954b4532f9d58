// The controls. One value, the view, sets both them and the picture, and the browser's history keeps it.

const MOST_DOUBLINGS = 2;
let view;

function render() {
  const selection = select(view);
  const day = dates.format(view.day * 864e5);
  $("#shown-day").value = $("#day").ariaValueText = view.day === lastDay && lastDay < picture.today ? say("until_today", { day }) : day;
  $("#day").value = view.day;
  if ($("#search").value !== view.search) $("#search").value = view.search; // or a Korean syllable would be cut short
  $("#ended").checked = view.ended;
  $("#all").ariaPressed = !(view.kinds.length || view.waits || view.search || selection.node);
  $("#waits").ariaPressed = view.waits;
  for (const chip of $("#kinds").children) chip.ariaPressed = view.kinds.includes(chip.value);
  $("aside").replaceChildren(...sidePanel(selection));
  $("#promises").replaceChildren(...capped(selection.shown.filter((fact) => fact.kind === "commitment"), (fact) => promiseRow(fact, selection)));
  redraw(selection);
}

function redraw(selection) {
  draw(selection);
  const [drawn, total] = [scene.links, edges].map((all) => all.filter(isDrawn).length);
  $("#partly").textContent = drawn < total ? say("partly", { drawn: number(drawn), total: number(total) }) : "";
  $("#more").hidden = drawn === total || view.more >= 2 ** MOST_DOUBLINGS;
}

// The button that had the focus is gone with the old panel.
function keepFocus() {
  $("aside").scrollTop = 0;
  if (document.activeElement === document.body) $("aside h2").focus({ preventScroll: true });
}

function adjust(change) {
  view = { ...view, ...change };
  render();
}

const remember = () => history.replaceState(view, "");

// A step that Back takes back.
function go(change) {
  remember();
  const pressed = document.activeElement.matches("aside *, #promises *");
  adjust({ ...change, depth: view.depth + 1 });
  history.pushState(view, "");
  keepFocus();
  if (pressed) $("aside h2").scrollIntoView({ block: "nearest" });
}

function restore() {
  view = { ...START, ...history.state };
  // The file may have been written anew since.
  adjust({ day: Math.max(firstDay, Math.min(view.day, lastDay)), kinds: view.kinds.filter((kind) => kind in picture.kinds) });
}

for (const item of document.querySelectorAll("[data-text]")) item.textContent = say(item.dataset.text);
$("#about").textContent = picture.about;
$("#notice").textContent = picture.notice;
$("#graph").ariaLabel = say("graph");
for (const item of document.querySelectorAll("nav, main, aside, footer, #search")) item.hidden = !facts.length;
$("#empty").hidden = facts.length > 0;

const UNCHOSEN = { fact: null, edge: null, more: 1 };
for (const [kind, name] of Object.entries(picture.kinds)) {
  const onclick = () => go({ ...UNCHOSEN, waits: false, kinds: view.kinds.includes(kind) ? view.kinds.filter((other) => other !== kind) : [...view.kinds, kind] });
  $("#kinds").append(element("button", { value: kind, style: `--tint: var(--${tint(kind)})`, onclick }, name));
}
$("#all").onclick = () => go({ ...START, day: view.day, ended: view.ended });
$("#waits").onclick = () => go({ ...UNCHOSEN, kinds: [], waits: !view.waits });
$("#more").onclick = () => go({ more: view.more * 2 });
$("#fit").onclick = fit;
$("#ended").oninput = ({ target }) => adjust({ ended: target.checked });
Object.assign($("#search"), { placeholder: say("search"), ariaLabel: say("search") }).oninput = ({ target }) =>
  (view.node || view.fact || view.edge ? go : adjust)({ ...UNCHOSEN, node: null, search: target.value });
Object.assign($("#day"), { min: firstDay, max: lastDay, ariaLabel: say("day") }).oninput = ({ target }) => adjust({ day: target.valueAsNumber });
// Not at each input: browsers limit how often history is written.
for (const name of ["change", "beforeunload"]) addEventListener(name, remember);
addEventListener("popstate", () => {
  restore();
  keepFocus();
});

// The slider shares its axis with the promises below it.
$("#day").style.setProperty("--reach", percent(lastDay) / 100);
$("#promises").style.setProperty("--rows", facts.filter((fact) => fact.kind === "commitment").length);
for (const day of new Set([0, 0.25, 0.5, 0.75].map((part) => Math.round(firstDay + part * (axisEnd - firstDay))))) {
  $("#axis").append(element("small", { style: `left: ${percent(day)}%` }, dates.format(day * 864e5)));
}
for (const name of ["pointerdown", "wheel"]) $("#graph").addEventListener(name, () => (scene.moved = true), { capture: true, passive: true });
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  readColours();
  render();
};
restore();
new ResizeObserver(() => redraw(scene.selection)).observe($("main"));
