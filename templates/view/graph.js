// The link graph: what it shows and lights, and the part of it that is in view.

const LAYOUT_MILLISECONDS_A_FRAME = 12;
const MOST_CONCEPTS_SHOWN_WHOLE = 60; // past that, "Nearby only" starts switched on
const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");

const graph = {
  layout: null,
  whole: null, // the layout of every concept, once it has been needed
  selected: undefined, // the open concept
  lit: undefined, // the concepts of a search or filter, until a concept is opened
  hovered: undefined, // a node
  labels: [], // as last painted
  colours: null,
  view: { x: 0, y: 0, scale: 1, width: 0, height: 0, covered: [], staysFitted: true },
  isFrameDue: false,
};

// Lights a concept and its neighbours. With no concept, it lights everything.
function selectInGraph(concept) {
  const isNew = concept !== graph.selected;
  graph.selected = concept;
  graph.lit = undefined;
  $("#nearby").hidden = !concept;
  if (isNew) arrangeGraph();
  else repaintGraph();
}

// Lights these concepts, in place of the open concept's neighbours. Undefined undoes that.
function lightInGraph(found) {
  graph.lit = found;
  repaintGraph();
}

function hoverInGraph(node) {
  if (node !== graph.hovered) repaintGraph();
  graph.hovered = node;
  pen.canvas.classList.toggle("over", Boolean(node));
}

// The node whose links are bold, if there is one.
function focusNode() {
  if (graph.hovered) return graph.hovered;
  if (graph.lit || !graph.selected) return undefined;
  return graph.layout.nodes.find((node) => node.concept === graph.selected);
}

function litNodes(focus) {
  const { nodes, links } = graph.layout;
  if (focus) {
    const lit = new Set([focus]);
    for (const { source, target } of links) {
      if (source === focus) lit.add(target);
      if (target === focus) lit.add(source);
    }
    return lit;
  }
  if (!graph.lit) return new Set(nodes);
  const found = new Set(graph.lit);
  const isFound = (node) => (node.members ?? [node.concept]).some((each) => found.has(each));
  return new Set(nodes.filter(isFound));
}

// Chooses the layout. A hidden graph has none made, which spares a phone the work.
function arrangeGraph() {
  const { width, height } = graph.view;
  if (!width) return;
  const tallness = clamp(height / width, 0.7, 1.6);
  if (graph.selected && $("#nearby").ariaPressed === "true") {
    graph.layout = nearbyLayout(graph.selected, tallness);
  } else {
    graph.whole ??= wholeLayout(tallness);
    graph.layout = graph.whole;
  }
  hoverInGraph(undefined);
  keepGraphFitted();
}

function repaintGraph() {
  pen.canvas.dataset.settled = false;
  if (graph.isFrameDue) return;
  graph.isFrameDue = true;
  requestAnimationFrame(runFrame);
}

// The layout takes a few steps a frame, so that the page never stalls.
function runFrame() {
  graph.isFrameDue = false;
  if (!graph.view.width || !graph.layout) return;
  const deadline = performance.now() + LAYOUT_MILLISECONDS_A_FRAME;
  while (isMoving() && performance.now() < deadline) graph.layout.simulation.tick();

  if (graph.view.staysFitted) fitGraph();
  graph.colours ??= readColours();
  if (!isMoving() || !prefersCalm.matches) paintGraph();
  if (isMoving()) repaintGraph();
  else pen.canvas.dataset.settled = true;
}

function isMoving() {
  return graph.layout.simulation.alpha() > 0.004;
}

// All of a small graph stays in view. A large one closes in on the open concept.
function fitGraph() {
  const { layout, selected, view } = graph;
  let nodes = layout.nodes;
  if (selected && !layout.isRoomy) {
    const near = neighboursOf(selected).add(selected);
    nodes = nodes.filter((node) => near.has(node.concept));
  }
  if (!nodes.length) return;
  const [left, right] = extentOf(nodes.map((node) => node.x));
  const [top, bottom] = extentOf(nodes.map((node) => node.y));
  const above = 70;
  const below = $("#legend").offsetHeight + 50;
  const beside = Math.min(view.width / 10, 65);
  const widthScale = (view.width - 2 * beside) / (right - left + 1);
  const heightScale = (view.height - above - below) / (bottom - top + 1);
  view.scale = clamp(Math.min(widthScale, heightScale), 0.02, 1.5);
  view.x = view.width / 2 - ((left + right) / 2) * view.scale;
  view.y = (view.height + above - below) / 2 - ((top + bottom) / 2) * view.scale;
}

function extentOf(values) {
  const least = values.reduce((one, other) => Math.min(one, other));
  const most = values.reduce((one, other) => Math.max(one, other));
  return [least, most];
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

function keepGraphFitted() {
  graph.view.staysFitted = true;
  repaintGraph();
}

function panGraph(across, down) {
  graph.view.x += across;
  graph.view.y += down;
  graph.view.staysFitted = false;
  repaintGraph();
}

// Zooms about a point of the pane, by default its middle.
function zoomGraph(factor, { x, y } = { x: graph.view.width / 2, y: graph.view.height / 2 }) {
  const { view } = graph;
  const scale = clamp(view.scale * factor, 0.02, 6);
  const growth = scale / view.scale - 1;
  view.scale = scale;
  panGraph((view.x - x) * growth, (view.y - y) * growth);
}

function resizeGraph() {
  const { view } = graph;
  const wasHidden = !view.width;
  view.width = pen.canvas.clientWidth;
  view.height = pen.canvas.clientHeight;
  pen.canvas.width = view.width * devicePixelRatio;
  pen.canvas.height = view.height * devicePixelRatio;
  view.covered = [$("#tools"), $("#legend")].map(boxOfOverlay);
  if (wasHidden) arrangeGraph();
  else repaintGraph();
}

function boxOfOverlay(overlay) {
  const halfWidth = overlay.offsetWidth / 2;
  const halfHeight = overlay.offsetHeight / 2;
  const x = overlay.offsetLeft + halfWidth;
  return { x, y: overlay.offsetTop + halfHeight, halfWidth, halfHeight };
}

function recolourGraph() {
  graph.colours = null;
  repaintGraph();
}

// A canvas cannot use the style sheet's variables, so an element is given each in turn.
function readColours() {
  const probe = document.body.appendChild(element("i"));
  const colours = { font: getComputedStyle(probe).fontFamily };
  const names = ["canvas", "edge", "accent", "text", "muted", "bad"];
  for (let colour = 0; colour <= OTHER_COLOUR; colour += 1) names.push(`c${colour}`);
  for (const name of names) {
    probe.style.color = `var(--${name})`;
    colours[name] = getComputedStyle(probe).color;
  }
  probe.remove();
  return colours;
}

function showLegend() {
  const key = (classes, text) => element("span", element(`i.mark.${classes}`), text);
  const colours = colourGroups.map((group, colour) => key(`c${colour}`, group.name));
  if (concepts.some((concept) => concept.colour === OTHER_COLOUR)) {
    colours.push(key(`c${OTHER_COLOUR}`, "other"));
  }
  const tiers = ["hold", "constraint"].filter((tier) => rulesOfTier(tier).length);
  const shapes = tiers.map((tier) => key(`c${OTHER_COLOUR}.${tier}`, tier));
  if (concepts.some(needsReview)) shapes.push(key("ring", "needs review"));
  $("#legend").append(element("p", colours), element("p", shapes));
}

function startGraph() {
  showLegend();
  $("#nearby").ariaPressed = concepts.length > MOST_CONCEPTS_SHOWN_WHOLE;
  const observer = new ResizeObserver(resizeGraph);
  observer.observe(pen.canvas);
  observer.observe($("#tools"));
}
