// The graph's labels. Each goes where it covers no node and no other label, or is left out.

const LABEL_HEIGHT = 14;
const MOST_LABELS_TRIED = 150;
// The ways from a node in which its label may lie, best first.
const LABEL_DIRECTIONS = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [0.7, 0.7],
  [-0.7, 0.7],
  [0.7, -0.7],
  [-0.7, -0.7],
];
// How far from its node a label may lie. Past the first distance, a line joins the two.
const NEAR = [2];
const NEAR_OR_APART = [2, 22];
const NEAR_OR_FAR = [2, 22, 45, 75, 110, 150, 200, 260, 330];

function paintLabels(focus, lit, boldLinks) {
  const { layout, colours } = graph;
  const inPane = layout.nodes.filter((node) => isInPane(node, 0));
  const obstacles = [...inPane.map(boxOfNode), ...graph.view.covered];
  pen.globalAlpha = 1;

  if (inPane.includes(focus)) {
    pen.font = `700 12px ${colours.font}`;
    labelNode(focus, shortened(focus.title, 44), colours.text, NEAR_OR_FAR, obstacles);
  }
  pen.font = `500 12px ${colours.font}`;
  const others = inPane.filter((node) => node !== focus);
  const bright = others.filter((node) => lit.has(node)).slice(0, MOST_LABELS_TRIED);
  bright.forEach((node, rank) => {
    let distances = NEAR;
    if (layout.isRoomy) distances = NEAR_OR_APART;
    else if (rank < 6) distances = NEAR_OR_FAR; // a dense graph has room only around it
    labelNode(node, shortened(node.title, 26), colours.text, distances, obstacles);
  });

  pen.font = `10.5px ${colours.font}`;
  for (const link of boldLinks.slice(0, MOST_BOLD_LINKS)) {
    if (link.label) labelLink(link, obstacles);
  }

  if (!layout.isRoomy) return;
  pen.font = `12px ${colours.font}`;
  for (const node of others) {
    if (!lit.has(node)) labelNode(node, shortened(node.title, 26), colours.muted, NEAR, obstacles);
  }
}

// A box is { x, y, halfWidth, halfHeight }, around its middle.
function boxOfNode(node) {
  const half = node.size * 1.25 + Math.min(3, node.size); // a diamond's corner, and a ring
  return { x: node.left, y: node.top, halfWidth: half, halfHeight: half };
}

function boxOfText(text, x, y) {
  return { x, y, halfWidth: pen.measureText(text).width / 2 + 2, halfHeight: LABEL_HEIGHT / 2 };
}

function isFree(box, obstacles) {
  const { width, height } = graph.view;
  if (box.x < box.halfWidth || box.x > width - box.halfWidth) return false;
  if (box.y < box.halfHeight || box.y > height - box.halfHeight) return false;
  return !obstacles.some((other) => {
    const overlapsAcross = Math.abs(other.x - box.x) < other.halfWidth + box.halfWidth;
    return overlapsAcross && Math.abs(other.y - box.y) < other.halfHeight + box.halfHeight;
  });
}

function labelNode(node, text, colour, distances, obstacles) {
  const box = boxOfText(text, 0, 0);
  for (const distance of distances) {
    const reach = boxOfNode(node).halfWidth + distance;
    for (const [across, down] of LABEL_DIRECTIONS) {
      const pointAt = (length) => ({ x: node.left + across * length, y: node.top + down * length });
      const end = pointAt(reach);
      box.x = end.x + Math.sign(across) * box.halfWidth;
      box.y = end.y + Math.sign(down) * box.halfHeight;
      if (down) box.x = clamp(box.x, box.halfWidth, graph.view.width - box.halfWidth);
      if (!isFree(box, obstacles)) continue;
      if (distance > NEAR[0]) {
        // A line through another label would seem to be that label's.
        const dots = dotsAlong(pointAt, node.size, reach);
        if (!dots.every((dot) => isFree(dot, graph.labels))) continue;
        strokePointer(pointAt(node.size), end);
        obstacles.push(...dots);
      }
      writeLabel(text, box, colour, obstacles);
      return;
    }
  }
}

// A line, as small boxes.
function dotsAlong(pointAt, from, to) {
  const dots = [];
  for (let length = from; length < to; length += 6) {
    dots.push({ ...pointAt(length), halfWidth: 1, halfHeight: 1 });
  }
  return dots;
}

function strokePointer(start, end) {
  pen.beginPath();
  pen.moveTo(start.x, start.y);
  pen.lineTo(end.x, end.y);
  pen.strokeStyle = graph.colours.text;
  pen.lineWidth = 0.6;
  pen.stroke();
}

function labelLink({ source, target, label }, obstacles) {
  const box = boxOfText(label, (source.left + target.left) / 2, (source.top + target.top) / 2);
  if (isFree(box, obstacles)) writeLabel(label, box, graph.colours.accent, obstacles);
}

function writeLabel(text, box, colour, obstacles) {
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 4;
  pen.strokeStyle = graph.colours.canvas;
  pen.strokeText(text, box.x, box.y);
  pen.fillStyle = colour;
  pen.fillText(text, box.x, box.y);
  obstacles.push(box);
  graph.labels.push({ text, ...box });
}

// The text within `most` columns. Chinese, Japanese and Korean letters take two.
function shortened(text, most) {
  let kept = "";
  let columns = 0;
  for (const letter of text) {
    columns += letter > "\u2e7f" ? 2 : 1;
    if (columns > most) return `${kept.trimEnd()}…`;
    kept += letter;
  }
  return kept;
}
