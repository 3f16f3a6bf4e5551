// The list beside the reader: every concept, those of a filter, or the hits of a search.

const FILTERS = { all: () => true, rules: isRule, review: needsReview };
const MOST_HITS = 60;
const MOST_LISTED_WHOLE = 300;
const HOW_TO_GIVE_A_PATH =
  "Give one path, from the repository's root. If it is new there, start it with `./`.";

const listState = { filter: "all", openId: "" };
const search = createSearch(bundle);

// Fills the list for the present filter and query, and lights its concepts in the graph.
function showList() {
  const query = $("#search").value.trim();
  let listing;
  if (query) listing = searchListing(query);
  else if (listState.filter === "rules") listing = rulesListing();
  else if (listState.filter === "review") listing = reviewListing();
  else listing = folderListing();

  $("#list").replaceChildren(element("div", listing.content));
  $("#list").scrollTop = 0;
  $("#found").replaceChildren(element("span", listing.status));
  showFilter(listState.filter);
  lightInGraph(listing.lit);
}

function showFilter(filter) {
  listState.filter = filter;
  for (const choice of $("#filters").children) {
    choice.ariaPressed = choice.dataset.filter === filter;
  }
}

// Each listing gives the list's `content`, and may give a `status` line and concepts to be `lit`.
function folderListing() {
  const folders = Map.groupBy(concepts, (concept) => concept.topFolder);
  // Rows are slow to lay out, so a large bundle starts with a few from each folder.
  let mostInFolder = concepts.length;
  if (concepts.length > MOST_LISTED_WHOLE) {
    mostInFolder = Math.max(Math.floor(40 / folders.size), 2);
  }
  const content = [];
  for (const [folder, members] of folders) {
    content.push(section(folderName(folder), listed(members, describedRow, mostInFolder)));
  }
  return { content };
}

function rulesListing() {
  const rules = concepts.filter(isRule);
  if (!rules.length) return { status: "There are no holds or constraints." };
  return { content: sectionsByTier(rules), lit: rules };
}

function sectionsByTier(rules) {
  return [
    section("Holds", listed(rulesOfTier("hold", rules), ruleRow)),
    section("Constraints", listed(rulesOfTier("constraint", rules), ruleRow)),
  ];
}

function ruleRow(rule) {
  const item = describedRow(rule);
  item.classList.add("in-full");
  if (rule.refs.length) item.append(element("small.detail.path", rule.refs.join(", ")));
  return item;
}

function reviewListing() {
  const flagged = conceptsToReview();
  const drifted = concepts.filter((concept) => concept.drift && !needsReview(concept));
  const harmless = drifted.filter((concept) => !isGuarded(concept));
  const driftRow = (concept) => detailedRow(concept, [reasonsInBrief(concept.drift)]);
  const content = [
    listed(flagged, flaggedRow),
    section("Rules that the code breaks", listed(concepts.filter(hasOffences), offendedRow, 8)),
    section("Rules whose files have changed", listed(drifted.filter(isGuarded), driftRow, 8)),
    section("Changed, but probably still true", listed(harmless, driftRow, 8)),
  ];
  if (!flagged.length) return { content, status: "No concept is flagged." };
  return { content, lit: flagged };
}

// A filter puts its own hits first, and hides none: an empty list must mean that nothing matches.
function searchListing(query) {
  const result = search(query);
  if (result.path !== null) return pathListing(result);

  const hits = conceptsAt(result.hits);
  const inFilter = hits.filter(FILTERS[listState.filter]);
  const others = hits.filter((concept) => !FILTERS[listState.filter](concept));
  let status = `${hits.length.toLocaleString("en")} found`;
  if (others.length) status += `, ${inFilter.length.toLocaleString("en")} in this filter`;
  const rowInFilter = listState.filter === "review" ? flaggedRow : describedRow;
  const content = [
    listed(inFilter, rowInFilter),
    section("Other matches", listed(others, describedRow)),
  ];
  return { content, status, lit: [...inFilter, ...others].slice(0, MOST_HITS) };
}

function conceptsAt(places) {
  return places.map((place) => concepts[place]);
}

function pathListing(result) {
  const hits = conceptsAt(result.hits);
  const context = hits.filter((concept) => !isRule(concept));
  const content = [
    !result.isPlaced && element("p.quiet", withCode(HOW_TO_GIVE_A_PATH)),
    uncheckedNote(),
    result.unsureIn && unsureNote(result.unsureIn),
    sectionsByTier(hits),
    section("May govern it", listed(conceptsAt(result.maybe), ruleRow)),
    section("Also about it", listed(context, describedRow)),
    section("Similar words", listed(conceptsAt(result.mentions), describedRow, 3)),
  ];
  const verdict = whatGoverns(hits.filter(isRule), result);
  return { content, status: [element("b", verdict), " ", element("code", result.path)], lit: hits };
}

// Names the rules that the page leaves out, or whose paths it cannot read.
function uncheckedNote() {
  if (!bundle.unchecked.length) return null;
  const note = `This page cannot tell what the rules in ${bundle.unchecked.join(", ")} govern.`;
  return element("p.quiet", note, withCode(" Ask `okf search --for-path`."));
}

function unsureNote(place) {
  const where = place === "." ? bundle.name : place;
  const note = ["This page may lack links or rules in ", element("code", where), "."];
  return element("p.quiet", note, withCode(" Ask `okf search --for-path` there."));
}

// For example "1 hold and 2 constraints govern".
function whatGoverns(rules, { isPlaced, unsureIn, maybe }) {
  const isSure = isPlaced && !unsureIn && !maybe.length && !bundle.unchecked.length;
  // The reader may have personal rules, of which the page knows nothing.
  if (!rules.length) return isSure ? "No project rule governs" : "Cannot tell what governs";
  const counts = [];
  for (const [tier, members] of Map.groupBy(rules, (rule) => rule.governance)) {
    counts.push(counted(members.length, tier));
  }
  const verb = rules.length === 1 ? "governs" : "govern";
  return `${counts.join(" and ")} ${verb}`;
}

function listed(members, makeRow, most = MOST_HITS) {
  const render = (concept) => {
    const item = makeRow(concept);
    if (concept.id === listState.openId) item.ariaCurrent = "page";
    return item;
  };
  return someOf(members, render, most);
}

// Marks the open concept's row, and brings it into view.
function markInList(id) {
  listState.openId = id;
  const address = addressOf(id);
  for (const item of $("#list").querySelectorAll("a")) {
    item.ariaCurrent = item.getAttribute("href") === address ? "page" : null;
  }
  const current = $("#list [aria-current]");
  if (!current) return;
  const top = offsetWithin($("#list"), current);
  if (top < 0 || top + current.offsetHeight > $("#list").clientHeight) {
    $("#list").scrollTop += top - $("#list").clientHeight / 2;
  }
}

function stepThroughList(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing) return;
  event.preventDefault();
  showPane("browse");
  const stops = [$("#search"), ...$("#list").querySelectorAll("a, button")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

function startList() {
  for (const choice of $("#filters").children) {
    const count = concepts.filter(FILTERS[choice.dataset.filter]).length;
    choice.querySelector("span").textContent = count.toLocaleString("en");
    choice.addEventListener("click", () => {
      listState.filter = choice.dataset.filter;
      showList();
    });
  }
  $("#search").addEventListener("input", () => {
    showPane("browse");
    showList();
  });
  $("#search").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) $("#list a")?.click();
    else stepThroughList(event);
  });
  $("#list").addEventListener("keydown", stepThroughList);
  showList();
}
