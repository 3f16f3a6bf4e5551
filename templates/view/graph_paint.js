// Painting the graph's links and nodes.

const MOST_LINKS_WITH_ARROWS = 300;
const MOST_BOLD_LINKS = 40;

const pen = $("#map canvas").getContext("2d");

function paintGraph() {
  const { layout, view } = graph;
  for (const node of layout.nodes) {
    node.left = node.x * view.scale + view.x;
    node.top = node.y * view.scale + view.y;
    const leastSize = clamp(Math.sqrt(node.degree) / 3, 1.5, 9); // a hub shows from afar
    node.size = Math.max(node.radius * Math.min(view.scale ** 0.7, 1.2), leastSize);
  }
  const focus = focusNode();
  const lit = litNodes(focus);
  const boldLinks = layout.links.filter((link) => link.source === focus || link.target === focus);

  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  paintLinks(boldLinks, Boolean(focus || graph.lit));
  for (const node of layout.nodes) {
    if (!lit.has(node)) paintNode(node, layout.isRoomy ? 0.35 : 0.2);
  }
  for (const node of lit) paintNode(node, 1);
  graph.labels = [];
  if (layout.isRoomy || !isMoving()) paintLabels(focus, lit, boldLinks);
}

function paintLinks(boldLinks, isDimmed) {
  const { colours, layout } = graph;
  const isSparse = layout.links.length < MOST_LINKS_WITH_ARROWS;
  // Hundreds of lines to one node run together into a disc. So a hub's show only while it is
  // in focus, and the more there are, the fainter.
  const plainLinks = layout.links.filter((link) => !isHub(link.source) && !isHub(link.target));
  pen.globalAlpha = isSparse ? 0.6 : 0.2;
  if (isDimmed) pen.globalAlpha *= 0.6;
  pen.lineWidth = isSparse ? 1 : 1 / devicePixelRatio;
  strokeLinks(plainLinks, colours.edge, isSparse);

  const areFew = boldLinks.length <= MOST_BOLD_LINKS;
  pen.globalAlpha = areFew ? 0.9 : Math.max(20 / boldLinks.length, 0.04);
  pen.lineWidth = areFew ? 1.5 : 1;
  strokeLinks(boldLinks, colours.accent, areFew);
}

function isHub(node) {
  return !graph.layout.isRoomy && node.degree > MOST_ROOMY_NODES;
}

// One stroke a line: a single path of thousands is far slower to paint.
function strokeLinks(links, colour, withArrows) {
  pen.strokeStyle = colour;
  pen.fillStyle = colour;
  for (const { source, target } of links) {
    pen.beginPath();
    pen.moveTo(source.left, source.top);
    if (withArrows && source.concept) {
      // a group's links may run either way
      paintArrow(source, target);
    } else {
      pen.lineTo(target.left, target.top);
      pen.stroke();
    }
  }
}

// Ends the present line in an arrow, just short of the target's edge.
function paintArrow(source, target) {
  const angle = Math.atan2(target.top - source.top, target.left - source.left);
  const tipX = target.left - Math.cos(angle) * (target.size + 3);
  const tipY = target.top - Math.sin(angle) * (target.size + 3);
  pen.lineTo(tipX - Math.cos(angle) * 6, tipY - Math.sin(angle) * 6);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(tipX, tipY);
  for (const side of [angle + 0.42, angle - 0.42]) {
    pen.lineTo(tipX - Math.cos(side) * 7.5, tipY - Math.sin(side) * 7.5);
  }
  pen.fill();
}

function paintNode(node, opacity) {
  if (!isInPane(node, 30)) return;
  const { colours } = graph;
  const colour = colours[`c${node.colour}`];
  traceNode(node, node.size);
  if (node.size > 4) fillShape(colours.canvas, 1); // hides the links behind a faint node
  if (node.members) {
    fillShape(colour, opacity * 0.25);
    strokeShape(colour, opacity);
    return;
  }
  fillShape(colour, node.concept.deprecated ? opacity * 0.35 : opacity);

  const isOpen = node.concept === graph.selected;
  if (isOpen || needsReview(node.concept)) {
    traceNode(node, node.size + Math.min(3, node.size));
    strokeShape(isOpen ? colours.text : colours.bad, opacity);
  }
}

function isInPane(node, margin) {
  const { width, height } = graph.view;
  const isInRow = node.left > -margin && node.left < width + margin;
  return isInRow && node.top > -margin && node.top < height + margin;
}

// The same shapes as the marks in the list.
function traceNode({ left, top, concept }, size) {
  pen.beginPath();
  if (!concept || !isRule(concept)) {
    pen.arc(left, top, size, 0, 2 * Math.PI);
  } else if (concept.governance === "constraint") {
    pen.rect(left - size * 0.9, top - size * 0.9, size * 1.8, size * 1.8);
  } else {
    pen.moveTo(left, top + size * 1.25);
    pen.lineTo(left + size * 1.25, top);
    pen.lineTo(left, top - size * 1.25);
    pen.lineTo(left - size * 1.25, top);
  }
  pen.closePath();
}

function fillShape(colour, opacity) {
  pen.fillStyle = colour;
  pen.globalAlpha = opacity;
  pen.fill();
}

function strokeShape(colour, opacity) {
  pen.strokeStyle = colour;
  pen.globalAlpha = opacity;
  pen.lineWidth = 1.5;
  pen.stroke();
}
