// The list, the address bar and the keyboard.

const state = { filter: "all", open: undefined };

function showPane(name) {
  document.body.dataset.pane = name;
  for (const button of $("#panes").children) button.ariaPressed = button.dataset.pane === name;
}

function listItem(concept) {
  const flag = concept.review[0]?.[0] ?? (concept.governance === "hold" && !concept.deprecated && "hold");
  const detail = state.filter === "review" ? concept.review[0][1] : concept.description;
  const item = row(concept, badge(flag), detail && h("small", detail));
  if (concept === state.open) item.ariaCurrent = "page";
  return item;
}

function showList() {
  const query = $("#search").value.trim();
  let found = concepts.filter(FILTERS[state.filter]);
  if (state.filter === "review") found.sort((a, b) => urgency(a) - urgency(b));
  if (query) found = search(query).hits.map((place) => concepts[place]).filter(FILTERS[state.filter]);
  const inFolders = !query && state.filter === "all";
  const parts = inFolders
    ? [...grouped(found, (concept) => concept.folder)].map(([folder, members]) =>
        section(folder, rows(members, listItem, found.length > 300 ? 8 : 300)),
      )
    : [rows(found, listItem, 60)];
  $("#list").replaceChildren(h("div", parts));
  $("#list").scrollTop = 0;
  $("#found").textContent = query || !found.length ? `${found.length.toLocaleString()} found` : "";
  for (const button of $("#filters").children) {
    button.ariaPressed = button.dataset.filter === state.filter;
  }
  graph.highlight(inFolders ? undefined : found);
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Addresses are #/ID, or #/ID#heading.
function showAddress() {
  const [id, heading] = location.hash.replace(/^#\/?/, "").split("#").map(decoded);
  const [reader, concept] = [$("#reader"), byId.get(id) ?? byId.get(id.replace(/\.md$/, ""))];
  const wasInside = reader.contains(document.activeElement);
  state.open = concept;
  reader.replaceChildren(concept ? conceptPage(concept) : id ? missingPage(id) : overviewPage());
  document.title = `${concept ? concept.title : bundle.name} · memory`;
  showPane("reader");
  reader.scrollTop = 0;
  if (wasInside) reader.focus();
  if (heading) {
    const letters = (text) => folded(text).replace(/[^\p{L}\p{N}]/gu, "");
    const headings = [...reader.querySelectorAll(".body :is(h1, h2, h3, h4, h5, h6)")];
    headings.find((element) => letters(element.textContent) === letters(heading))?.scrollIntoView();
  }
  for (const item of $("#list").querySelectorAll("a")) {
    item.ariaCurrent = concept && item.hash === hrefOf(concept) ? "page" : null;
    if (item.ariaCurrent) item.scrollIntoView({ block: "nearest" });
  }
  graph.select(concept);
}

function stepThroughList(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [$("#search"), ...$("#list").querySelectorAll("a, button")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

for (const button of $("#filters").children) {
  const count = concepts.filter(FILTERS[button.dataset.filter]).length;
  button.firstElementChild.textContent = count.toLocaleString();
  button.onclick = () => {
    state.filter = button.dataset.filter;
    showList();
  };
}
for (const button of $("#panes").children) button.onclick = () => showPane(button.dataset.pane);
$("#search").oninput = () => {
  showPane("browse");
  showList();
};
$("#search").onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing) $("#list a")?.click();
  else if (!event.isComposing) stepThroughList(event);
};
$("#list").onkeydown = stepThroughList;
// A link to the open concept changes no address, but must still bring the reader forward.
onclick = ({ target }) => {
  const link = target.closest("#list a, #home");
  if (link) showPane("reader");
  if (link && link.id !== "home") $("#reader").focus();
};
onkeydown = (event) => {
  if (event.key !== "/" || event.target === $("#search") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  $("#search").focus();
  $("#search").select();
};
onhashchange = showAddress;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = graph.recolour;
$("#theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  graph.recolour();
};

showList();
showAddress();
