// Going from page to page, and back to the very place that was left.
//
// A visit is one stay on a page: { key, id, heading, previousKey, isInHistory, left }, where `left`
// is the place as it was when the user went on. Visits follow the browser's history where they can.
// In a frame that history is the host's, so the page has a Back button of its own.

const MOST_VISITS_KEPT = 100;
const isFramed = window !== window.top;

const visits = new Map();
let visit = null;

// Opens a concept, a folder's index, or with "" the overview.
function openConcept(id, heading = "") {
  const isInView = getComputedStyle($("#reader")).visibility === "visible";
  if (id !== visit.id || heading !== visit.heading || !isInView) {
    beginVisit({ id, heading }, "pushState");
  }
  showPane("reader");
  selectInGraph(byId.get(id));
  focusOn(scrollToHeading(heading));
}

// Shows the page of a new visit. `historyMethod` says how it enters the browser's history.
function beginVisit({ id, heading }, historyMethod) {
  const previous = visit;
  if (previous) previous.left = presentPlace();
  // The key must differ from those that the history has from before a reload.
  visit = { key: Math.random(), id, heading, previousKey: previous?.key };
  visit.isInHistory = addToHistory(historyMethod);
  visits.set(visit.key, visit);
  if (visits.size > MOST_VISITS_KEPT) visits.delete(visits.keys().next().value);
  if (id !== previous?.id) showPage(id, pageFor(id));
  showBackButton();
}

// Returns whether the browser took the visit.
function addToHistory(method, ending = "") {
  if (isFramed) return false;
  try {
    history[method](visit.key, "", addressOf(visit.id, visit.heading) + ending);
    return true;
  } catch {
    return false;
  }
}

function putSearchInAddress() {
  const query = $("#search").value.trim();
  addToHistory("replaceState", query && `?q=${encodeURIComponent(query)}`);
}

function showBackButton() {
  $("#back").hidden = visit.isInHistory || !visits.has(visit.previousKey);
}

// The elements are kept whole, so what was unfolded stays so.
function presentPlace() {
  return {
    pane: document.body.dataset.pane,
    page: $("#reader").firstElementChild,
    readerTop: $("#reader").scrollTop,
    query: $("#search").value,
    filter: listState.filter,
    status: $("#found").firstElementChild,
    list: $("#list").firstElementChild,
    listTop: $("#list").scrollTop,
    lit: graph.lit,
    focus: document.activeElement,
  };
}

function returnTo(earlier) {
  visit.left = presentPlace();
  visit = earlier;
  const place = earlier.left;
  $("#search").value = place.query;
  showFilter(place.filter);
  $("#found").replaceChildren(place.status);
  $("#list").replaceChildren(place.list);
  showPage(earlier.id, place.page);
  showPane(place.pane);
  lightInGraph(place.lit);
  showBackButton();
  $("#reader").scrollTop = place.readerTop;
  $("#list").scrollTop = place.listTop;
  place.focus?.focus({ preventScroll: true });
}

// Shows what the address bar names, as after loading, or when the address was typed.
function visitAddressBar() {
  const [address, query] = location.hash.split("?q=");
  beginVisit(parseAddress(address), "replaceState");
  showPane("reader");
  const target = scrollToHeading(visit.heading);
  if (!isFramed) focusOn(target);
  if (query) {
    $("#search").value = decodeIfValid(query);
    $("#search").dispatchEvent(new Event("input"));
  }
}

function parseAddress(address) {
  const [path, heading = ""] = address.replace(/^#\/?/, "").split("#").map(decodeIfValid);
  let id = path;
  if (path.endsWith("/")) id = `${path}index`;
  else if (!byId.has(path)) id = path.replace(/\.md$/, "");
  return { id, heading };
}

function decodeIfValid(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function followLink(event) {
  const link = event.target.closest("a[href^='#/']");
  const isForNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || (isForNewTab && !isFramed)) return;
  event.preventDefault();
  const { id, heading } = parseAddress(link.getAttribute("href"));
  openConcept(id, heading);
}

function startNavigation() {
  addEventListener("click", followLink);
  $("#search").addEventListener("input", putSearchInAddress);
  addEventListener("popstate", (event) => {
    if (visits.has(event.state)) returnTo(visits.get(event.state));
    else visitAddressBar();
  });
  $("#back").addEventListener("click", () => returnTo(visits.get(visit.previousKey)));
  visitAddressBar();
}
