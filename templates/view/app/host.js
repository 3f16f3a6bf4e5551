// Talking to the host of an MCP App: JSON-RPC over postMessage, and the host's theme and size.

const USUAL_HEIGHT = 560; // at most, so that a result does not fill the conversation
// Each of our style variables, and the host's that takes its place.
const HOST_STYLES = {
  "--page": "--color-background-primary",
  "--canvas": "--color-background-secondary",
  "--text": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--mono": "--font-mono",
  "font-family": "--font-sans",
};

const host = { capabilities: {}, context: {}, awaited: new Map(), lastId: 0 };

function tellHost(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function askHost(method, params) {
  host.lastId += 1;
  tellHost({ id: host.lastId, method, params });
  return new Promise((resolve, reject) => host.awaited.set(host.lastId, { resolve, reject }));
}

// `listeners` has a function for each notification that the view follows.
async function connectToHost(listeners) {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (!data.method) takeReply(data);
    else if ("id" in data) answerHost(data);
    else if (data.method === "ui/notifications/host-context-changed") followHost(data.params);
    else listeners[data.method]?.(data.params ?? {});
  });
  const { hostCapabilities, hostContext } = await askHost("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "okf-view", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  host.capabilities = hostCapabilities ?? {};
  followHost(hostContext);
  tellHost({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(reportHeight).observe(document.body);
}

function takeReply({ id, result, error }) {
  const request = host.awaited.get(id);
  host.awaited.delete(id);
  if (error) request?.reject(new Error(error.message));
  else request?.resolve(result);
}

function answerHost({ id, method }) {
  if (method === "ping" || method === "ui/resource-teardown") tellHost({ id, result: {} });
  else tellHost({ id, error: { code: -32601, message: `There is no method ${method}.` } });
}

// The host sends only what has changed.
function followHost(changes) {
  const { theme, styles, displayMode, containerDimensions } = Object.assign(host.context, changes);
  const { dataset, style } = document.documentElement;
  if (theme) dataset.theme = theme;
  for (const [ours, theirs] of Object.entries(HOST_STYLES)) {
    style.setProperty(ours, styles?.variables?.[theirs] ?? "");
  }
  recolourGraph();

  if (hostSetsHeight()) {
    style.setProperty("--height", "100vh");
    style.removeProperty("--most-height");
  } else {
    const most = Math.min(containerDimensions?.maxHeight ?? Infinity, USUAL_HEIGHT);
    style.removeProperty("--height");
    style.setProperty("--most-height", `${most}px`);
  }
  $("#expand").ariaPressed = displayMode === "fullscreen";
}

function hostSetsHeight() {
  const { displayMode, containerDimensions } = host.context;
  return displayMode === "fullscreen" || containerDimensions?.height !== undefined;
}

function reportHeight() {
  if (hostSetsHeight()) return;
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  tellHost({ method: "ui/notifications/size-changed", params: { height } });
}

async function switchFullScreen() {
  const wanted = host.context.displayMode === "fullscreen" ? "inline" : "fullscreen";
  const { mode } = await askHost("ui/request-display-mode", { mode: wanted });
  followHost({ displayMode: mode });
}
