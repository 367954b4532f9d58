// Draws the graph. A node is a box around its name, so none is ever without one.

const TYPE_TINTS = { team: "brown", project: "violet", service: "teal", organisation: "pink", concept: "olive", task: "green", repository: "green" };
const HALF_HEIGHT = 18;
const WIDEST_NAME = 170;
const family = getComputedStyle(document.body).fontFamily;
const ruler = element("canvas").getContext("2d");
const scene = { colours: {}, nodes: [], links: [], key: null, selection: {}, moved: false };

const shorten = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const sentence = ({ ends, label }) => `${shorten(ends[0].label, 60)} —${label}→ ${shorten(ends[1].label, 60)}`;
const font = (size, weight = 400) => `${weight} ${size}px ${family}`;
const widthOf = (text, face) => Object.assign(ruler, { font: face }).measureText(text).width;
const isDrawn = (item) => item.facts.length > 0;
const isChosen = (edge) => edge === scene.selection.edge || edge.facts.includes(scene.selection.fact);
const isPast = (edge) => edge.facts.every((fact) => isOver(fact) || ["announced", "dropped"].includes(fact.now.status));
const colourOf = (edge) => scene.colours[isPast(edge) ? "slate" : isWait(edge) ? "red" : edge.relation ? "ink" : tint(edge.facts[0].kind)];
const thickness = (edge) => (isWait(edge) ? 3 : edge.relation ? 1.5 : 1) + 2 * isChosen(edge);

function readColours() {
  const style = getComputedStyle(document.body);
  for (const name of ["paper", "panel", "ink", "soft", ...Object.values(TINTS)]) scene.colours[name] = style.getPropertyValue(`--${name}`).trim();
}

function box(node, pen, margin = 0) {
  pen.beginPath();
  pen.roundRect(node.x - node.half - margin, node.y - node.rise - margin, 2 * (node.half + margin), 2 * (node.rise + margin), node.type === "person" ? 20 : 6);
}

function drawNode(node, pen) {
  const { colours } = scene;
  const person = node.type === "person";
  const colour = colours[person ? "ink" : (TYPE_TINTS[node.type] ?? "slate")];
  Object.assign(pen, { fillStyle: person ? colour : colours.panel, strokeStyle: colour, lineWidth: 1.5, textAlign: "center", textBaseline: "middle" });
  box(node, pen);
  pen.fill();
  pen.stroke();
  if (node === scene.selection.node) {
    box(node, pen, 4);
    pen.stroke();
  }
  Object.assign(pen, { font: font(14, 600), fillStyle: colours[person ? "panel" : "ink"] }).fillText(node.short, node.x, node.y - 6);
  Object.assign(pen, { font: font(10.5), fillStyle: person ? colours.panel : colour }).fillText(node.typeName, node.x, node.y + 9);
}

function paintTarget(node, colour, pen) {
  box(node, Object.assign(pen, { fillStyle: colour }));
  pen.fill();
}

// A point on the library's curve.
function along({ ends: [a, b], bend }, part) {
  const bow = 2 * part * (1 - part) * bend;
  return { x: a.x + (b.x - a.x) * part + (b.y - a.y) * bow, y: a.y + (b.y - a.y) * part - (b.x - a.x) * bow, half: 2, rise: 2 };
}

// The library's arrows end at a circle, and would lie under the box.
function drawArrow(edge, pen) {
  let part = 1;
  while (part > 0.1 && overlap(along(edge, part), edge.ends[1])) part -= 0.005;
  const [tip, tail] = [along(edge, part), along(edge, part - 0.05)];
  const [angle, size] = [Math.atan2(tail.y - tip.y, tail.x - tip.x), 7 + 2.5 * thickness(edge)];
  pen.fillStyle = colourOf(edge);
  pen.beginPath();
  pen.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) pen.lineTo(tip.x + size * Math.cos(angle + turn), tip.y + size * Math.sin(angle + turn));
  pen.fill();
}

// A label slides along its edge to a free spot. With none it waits for a closer zoom, and never covers a name.
function drawEdgeLabels(pen, scale) {
  const size = 12 / Math.max(1, scale / 1.2);
  const taken = scene.nodes.filter(isDrawn);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const edge of scene.links.filter(isDrawn).sort((a, b) => thickness(b) - thickness(a))) {
    const text = shorten(edge.label, 24) + (edge.facts.length > 1 && !edge.relation ? ` ×${edge.facts.length}` : "");
    pen.font = font(size, isWait(edge) ? 700 : 400);
    const extent = { half: pen.measureText(text).width / 2 + 2, rise: size * 0.6 };
    const [from, to] = [inside(...edge.ends), 1 - inside(edge.ends[1], edge.ends[0])];
    const spots = [0.45, 0.33, 0.57, 0.22, 0.68].map((part) => ({ ...along(edge, from + part * (to - from)), ...extent }));
    const spot = spots.find((one) => !taken.some((other) => overlap(one, other)));
    if (!spot) continue;
    taken.push(spot);
    Object.assign(pen, { fillStyle: scene.colours.paper }).fillRect(spot.x - spot.half, spot.y - spot.rise, 2 * spot.half, 2 * spot.rise);
    Object.assign(pen, { fillStyle: colourOf(edge) }).fillText(text, spot.x, spot.y);
  }
}

function fit() {
  scene.moved = false;
  if (!scene.nodes.length) return;
  const reach = (axis, extent) => [-1, 1].map((side) => side * Math.max(...scene.nodes.map((node) => side * node[axis] + node[extent])));
  const [[left, right], [top, bottom]] = [reach("x", "half"), reach("y", "rise")];
  const scale = Math.min((graph.width() - 24) / (right - left), (graph.height() - 64) / (bottom - top), 1.25);
  // The buttons lie along the bottom.
  graph.zoom(scale).centerAt((left + right) / 2, (top + bottom) / 2 + 16 / scale);
}

function layOut() {
  const parallel = new Map();
  for (const node of scene.nodes) {
    let most = 40;
    while (widthOf(shorten(node.label, most), font(14, 600)) > WIDEST_NAME) most--;
    node.short = shorten(node.label, most);
    const half = Math.max(widthOf(node.short, font(14, 600)), widthOf(node.typeName, font(10.5))) / 2 + 11;
    Object.assign(node, { half, rise: HALF_HEIGHT });
  }
  for (const edge of scene.links) {
    [edge.source, edge.target] = edge.ends;
    // Edges between the same two nodes fan out, so that each can be clicked.
    const pair = edge.ends.map(({ id }) => id).sort().join();
    const count = parallel.get(pair) ?? 0;
    parallel.set(pair, count + 1);
    edge.bend = (count % 2 ? 1 : -1) * (edge.source.id < edge.target.id ? 1 : -1) * 0.3 * Math.ceil(count / 2);
  }
  place(scene.nodes, scene.links, Math.max(200, graph.width() - 24), Math.max(200, graph.height() - 64));
  fit();
  $("#graph").ariaBusy = "true";
  graph.graphData({ nodes: scene.nodes, links: scene.links });
}

function draw(selection) {
  const [width, height] = [$("main").clientWidth, $("main").clientHeight];
  const room = Math.max(12, Math.round((width * height) / AREA_OF_A_NODE)) * selection.view.more;
  const part = readable(selection, { nodes: room, edges: 1.4 * room });
  const key = JSON.stringify([width > height, ...[part.nodes, part.links].map((all) => all.map(({ id }) => id))]);
  scene.selection = selection;
  graph.width(width).height(height).nodeVisibility((node) => isDrawn(node)).linkVisibility((edge) => isDrawn(edge));
  if (key === scene.key) return scene.moved || fit();
  Object.assign(scene, part, { key });
  layOut();
}

// The library would read a string as HTML.
const tooltip = (...lines) => element("span", {}, lines.filter(Boolean).map((line) => shorten(line, 160)).join("\n"));

readColours();
const graph = new ForceGraph($("#graph"))
  .nodeCanvasObject(drawNode)
  .nodePointerAreaPaint(paintTarget)
  .linkCanvasObjectMode(() => "after")
  .linkCanvasObject(drawArrow)
  .onRenderFramePost(drawEdgeLabels)
  .nodeLabel((node) => tooltip(node.label, node.aliases.join(", ")))
  .linkLabel((edge) => tooltip(sentence(edge), edge.facts[0]?.text))
  .linkColor(colourOf)
  .linkWidth(thickness)
  .linkLineDash((edge) => (isPast(edge) ? [4, 4] : null))
  .linkCurvature("bend")
  .linkHoverPrecision(8)
  .onLinkClick((edge) => go(edge.facts.length === 1 ? { fact: edge.facts[0].id, edge: null } : { fact: null, edge: edge.id }))
  .onNodeClick((node) => go(pageOf(node)))
  .cooldownTicks(0)
  .onEngineStop(() => {
    // The library repaints what takes clicks only every 0.8 seconds, or when this is set. Until then they would hit the last picture.
    graph.nodePointerAreaPaint((...given) => paintTarget(...given));
    $("#graph").ariaBusy = "false";
  });
