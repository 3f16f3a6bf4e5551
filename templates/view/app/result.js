// Showing a tool's result: a list of concepts, or one in full. viewer/excerpt.py has the data.
//
// A place is { opened, listed, heading }. Each is asked of the server as it is shown, so it is
// never older than the click that led to it.

// Of the tool's arguments, those that say which memory it read.
const WHERE_KEYS = ["bundle", "_caller_folder"];
const OTHER_SCOPE = /^(user|local)(?=:)|^@[^/]+/;
const FOLDER_ADDRESS = /[/:]index(#|$)/;

const call = { input: {}, hasResult: false };
const trail = []; // the places that led here, and this one
let latestLoad = 0;

function takeResult({ isError, content, structuredContent }) {
  if (call.hasResult) return; // a host may pass on the results of our own calls too
  call.hasResult = true;
  if (isError) {
    say(content?.[0]?.text ?? "The call failed.");
    return;
  }
  const place = placeOf(structuredContent ?? {});
  if (call.input.report === "stats") say("The statistics are in the result.");
  else if (!place) say(structuredContent?.warning ?? "No concepts to show.");
  else if (host.capabilities.serverTools) show(place, []);
  else say([place.opened, ...place.listed].filter(Boolean).join(", "));
}

// The place for each kind of result of okf_search and okf_show, or null if it names no concept.
function placeOf(result) {
  if (result.id) return { opened: result.id, listed: [] };
  const nodes = (result.nodes ?? []).filter((node) => node.kind !== "path");
  const items = [result.results, result.specs, result.tasks].filter(Array.isArray).flat();
  const listed = [...nodes.map((node) => node.id), ...items.map((item) => item.concept_id)];
  if (!listed.length) return null;
  return { opened: "", listed };
}

function say(text) {
  $("#status").textContent = text;
}

// Shows a place. `earlier` are those to which Back then leads. A failure leaves all as it was.
async function show(place, earlier) {
  latestLoad += 1;
  const thisLoad = latestLoad;
  say("Loading…");
  try {
    const excerpt = await fetchExcerpt(place);
    if (thisLoad !== latestLoad) return;
    trail.splice(0, Infinity, ...earlier, place);
    render(excerpt, place.heading);
  } catch (error) {
    if (thisLoad === latestLoad) say(error.message);
    if (!trail.length) trail.push(place); // so that Refresh tries again
  }
  $("#refresh").hidden = false;
}

async function fetchExcerpt({ opened, listed }) {
  const where = Object.entries(call.input).filter(([key]) => WHERE_KEYS.includes(key));
  const reply = await askHost("tools/call", {
    name: "okf_show",
    arguments: { ...Object.fromEntries(where), concept_id: opened, _view: listed },
  });
  if (reply.isError) throw new Error(reply.content[0].text);
  return reply.structuredContent;
}

function render(excerpt, heading) {
  loadConcepts(excerpt.concepts);
  const opened = byId.get(excerpt.opened);
  const page = opened ? conceptPage(opened) : listPage(excerpt.listed);
  if (excerpt.left_out) {
    page.append(element("p.quiet", `Not shown: ${counted(excerpt.left_out, "more concept")}.`));
  }
  for (const link of page.querySelectorAll("a[href^='#/']")) {
    if (FOLDER_ADDRESS.test(link.getAttribute("href"))) link.removeAttribute("href");
  }
  $("main").replaceChildren(page);
  showMap(false);
  scrollToHeading(heading);

  graph.whole = null;
  graph.selected = opened;
  graph.lit = opened ? undefined : excerpt.listed.map((id) => byId.get(id));
  $("#legend").replaceChildren();
  showLegend();
  arrangeGraph();

  const time = new Date(excerpt.made).toLocaleTimeString([], { timeStyle: "short" });
  say(`${excerpt.name}, as of ${time}`);
  $("#back").hidden = trail.length < 2;
  $("#show-map").hidden = !concepts.some((concept) => concept.links.length);
  $("#expand").hidden = !host.context.availableDisplayModes?.includes("fullscreen");
}

function listPage(ids) {
  if (!ids.length) return element("article", element("p.quiet", "These concepts are gone."));
  return element("article", ids.map(listRow));
}

// A row that says when its concept is not the project's own, but personal or shared.
function listRow(id) {
  const made = describedRow(byId.get(id));
  const scope = id.match(OTHER_SCOPE);
  if (scope) made.querySelector(".badges").prepend(badge(scope[0]));
  return made;
}

function scrollToHeading(name) {
  const main = $("main");
  main.scrollTop = 0;
  const heading = name && headingNamed(name, main);
  if (heading) main.scrollTop = offsetWithin(main, heading);
}

function showMap(isShown) {
  $("#map").hidden = !isShown;
  $("main").hidden = isShown;
  $("#show-map").ariaPressed = isShown;
}

// The graph calls this too.
async function openConcept(id, heading = "") {
  if (id === graph.selected?.id) {
    showMap(false);
    scrollToHeading(heading);
    return;
  }
  await show({ opened: id, listed: [], heading }, [...trail]);
  if (document.hasFocus()) focusOn($("main"));
}

// No link may be left to the browser, which would take the frame away from the viewer.
function followLink(event) {
  const address = event.target.closest("a[href]")?.getAttribute("href");
  if (!address) return;
  event.preventDefault();
  if (address.startsWith("#/")) {
    const [id, heading] = address.slice(2).split("#");
    openConcept(decodeURIComponent(id), new URLSearchParams(`name=${heading ?? ""}`).get("name"));
  } else {
    askHost("ui/open-link", { url: address }).catch(() => say(`The host did not open ${address}`));
  }
}

addEventListener("click", followLink);
$("#back").addEventListener("click", () => show(trail.at(-2), trail.slice(0, -2)));
$("#refresh").addEventListener("click", () => show(trail.at(-1), trail.slice(0, -1)));
$("#show-map").addEventListener("click", () => showMap($("#map").hidden));
$("#expand").addEventListener("click", switchFullScreen);
startGraph();
startGraphInput();
say("Waiting for the result…");
connectToHost({
  "ui/notifications/tool-input": (params) => (call.input = params.arguments ?? {}),
  "ui/notifications/tool-result": takeResult,
  "ui/notifications/tool-cancelled": () => say("The call was cancelled."),
});
