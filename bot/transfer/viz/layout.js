// Places the boxes by simulated annealing. The library's forces know only points, so they run edges under other
// boxes, where an arrow seems to start at the wrong name. Here boxes never overlap, and such an edge costs most.

const AREA_OF_A_NODE = 20000;
const MOVES_OF_A_NODE = 700;
const EDGE_LENGTH = 105; // room for a label and an arrowhead

const overlap = (a, b, gap = 0) => Math.abs(a.x - b.x) < a.half + b.half + gap && Math.abs(a.y - b.y) < a.rise + b.rise + gap;
const side = (a, b, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
const crosses = (a, b, c, d) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
// How much of the way from its middle to another's lies inside a box.
const inside = (node, other) => Math.min(node.half / Math.abs(other.x - node.x), node.rise / Math.abs(other.y - node.y));

function runsUnder({ a, b, breadth }, box) {
  const [dx, dy, half, rise] = [Math.abs(b.x - a.x), Math.abs(b.y - a.y), box.half + breadth, box.rise + breadth];
  const near = Math.abs((a.x + b.x) / 2 - box.x) < dx / 2 + half && Math.abs((a.y + b.y) / 2 - box.y) < dy / 2 + rise;
  return near && box !== a && box !== b && Math.abs(side(a, b, box)) < half * dy + rise * dx;
}

function costOf(box, boxes, pairs) {
  let cost = 0;
  for (const pair of pairs) {
    const { a, b } = pair;
    if (a !== box && b !== box) {
      cost += 8 * runsUnder(pair, box);
      continue;
    }
    const slack = (Math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2) * (1 - inside(a, b) - inside(b, a))) / EDGE_LENGTH - 1;
    cost += slack < 0 ? 20 * slack ** 2 : 0.6 * slack;
    for (const other of boxes) cost += 8 * runsUnder(pair, other);
    for (const other of pairs) cost += 1.5 * crosses(a, b, other.a, other.b);
  }
  return cost;
}

// The dice are seeded, so that Back brings back the same picture.
function place(nodes, links, width, height) {
  let seed = 1;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5;
  const boxes = nodes.map(({ half, rise }) => ({ half, rise, x: Infinity, y: Infinity }));
  const joined = links.map(({ ends }) => ends.map((end) => nodes.indexOf(end)).sort().join());
  const pairs = [...new Set(joined)].map((key) => {
    const [a, b] = key.split(",").map((index) => boxes[index]);
    return { a, b, breadth: 12 * joined.filter((other) => other === key).length }; // parallel edges fan out
  });
  let stretch = Math.max(1, Math.sqrt((nodes.length * AREA_OF_A_NODE) / (width * height)));
  const fits = (box) =>
    Math.abs(box.x) + box.half <= (width * stretch) / 2 && Math.abs(box.y) + box.rise <= (height * stretch) / 2 &&
    !boxes.some((other) => other !== box && overlap(box, other, 16));
  for (const box of boxes) {
    for (; !fits(box); stretch *= 1.0002) Object.assign(box, { x: random() * width * stretch, y: random() * height * stretch });
  }
  const moves = Math.min(boxes.length, 40) * MOVES_OF_A_NODE;
  for (let move = 0; move < moves; move++) {
    const [box, heat] = [boxes[move % boxes.length], 1 - move / moves];
    const [from, reach] = [{ x: box.x, y: box.y }, 8 * stretch * (2 * random()) ** 4 * (0.03 + heat / 4)];
    const to = { x: box.x + random() * reach * width, y: box.y + random() * reach * height };
    const free = fits(Object.assign(box, to));
    const gain = free && -costOf(box, boxes, pairs) + costOf(Object.assign(box, from), boxes, pairs);
    Object.assign(box, free && Math.exp(gain / (4 * heat ** 2)) > random() + 0.5 ? to : from);
  }
  nodes.forEach((node, index) => Object.assign(node, boxes[index]));
}
