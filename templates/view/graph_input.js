// Moving about the graph: by mouse, touch and keyboard, and with its buttons.

const MOST_PIXELS_IN_A_CLICK = 4;
const PAN_KEYS = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};
const ZOOM_KEYS = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 };

const gesture = { pointers: new Map(), travelled: 0 };

function pointOf(event) {
  return { x: event.offsetX, y: event.offsetY };
}

function distanceBetween(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

function nodeAt({ x, y }) {
  const { layout, view } = graph;
  const reach = 10 / view.scale + 12;
  return layout?.simulation.find((x - view.x) / view.scale, (y - view.y) / view.scale, reach);
}

function pressPointer(event) {
  event.target.setPointerCapture(event.pointerId);
  gesture.pointers.set(event.pointerId, pointOf(event));
  gesture.travelled = gesture.pointers.size > 1 ? Infinity : 0;
}

// One pointer drags, and two pinch.
function movePointer(event) {
  const here = pointOf(event);
  const last = gesture.pointers.get(event.pointerId);
  if (!last) {
    hoverInGraph(nodeAt(here));
    return;
  }
  const other = [...gesture.pointers.values()].find((point) => point !== last);
  gesture.pointers.set(event.pointerId, here);
  gesture.travelled += distanceBetween(here, last);
  if (other) {
    zoomGraph(distanceBetween(here, other) / (distanceBetween(last, other) || 1), other);
  } else if (gesture.travelled > MOST_PIXELS_IN_A_CLICK) {
    panGraph(here.x - last.x, here.y - last.y);
  }
}

function releasePointer(event) {
  gesture.pointers.delete(event.pointerId);
}

function clickGraph(event) {
  const node = nodeAt(pointOf(event));
  if (node && gesture.travelled <= MOST_PIXELS_IN_A_CLICK) openConcept(node.id, node.heading);
}

function turnWheel(event) {
  event.preventDefault();
  const rate = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.002 : 0.05;
  zoomGraph(Math.exp(-event.deltaY * rate), pointOf(event));
}

function pressGraphKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in PAN_KEYS) panGraph(...PAN_KEYS[event.key]);
  else if (event.key in ZOOM_KEYS) zoomGraph(ZOOM_KEYS[event.key]);
  else if (event.key === "0") keepGraphFitted();
  else return;
  event.preventDefault();
}

function startGraphInput() {
  const canvas = pen.canvas;
  canvas.addEventListener("pointerdown", pressPointer);
  canvas.addEventListener("pointermove", movePointer);
  canvas.addEventListener("pointerup", releasePointer);
  canvas.addEventListener("pointercancel", releasePointer);
  canvas.addEventListener("pointerleave", () => hoverInGraph(undefined));
  canvas.addEventListener("click", clickGraph);
  canvas.addEventListener("wheel", turnWheel, { passive: false });
  canvas.addEventListener("keydown", pressGraphKey);
  $("#zoom-in").addEventListener("click", () => zoomGraph(1.4));
  $("#zoom-out").addEventListener("click", () => zoomGraph(1 / 1.4));
  $("#fit").addEventListener("click", keepGraphFitted);
  $("#nearby").addEventListener("click", () => {
    $("#nearby").ariaPressed = $("#nearby").ariaPressed !== "true";
    arrangeGraph();
  });
}
