// The reading pane, and which pane is in front on a narrow screen.

function showPane(name) {
  document.body.dataset.pane = name;
  for (const choice of $("#panes").children) {
    choice.ariaPressed = choice.dataset.pane === name;
  }
}

function focusReader() {
  showPane("reader");
  focusOn($("#reader"));
}

// The page for an id: a concept's, a folder's index, or "" for the overview.
function pageFor(id) {
  if (!id) return overviewPage();
  if (byId.has(id)) return conceptPage(byId.get(id));
  const folder = folderIndexedBy(id);
  if (folder !== undefined) return folderPage(folder);
  return missingPage(id);
}

function showPage(id, page) {
  $("#reader").replaceChildren(page);
  const name = id ? page.querySelector("h1").textContent : bundle.name;
  document.title = `${name} · memory`;
  markInList(id);
  selectInGraph(byId.get(id));
}

// Scrolls to the heading of that name, or else to the top. Returns where the keyboard should go.
function scrollToHeading(name) {
  const reader = $("#reader");
  reader.scrollTop = 0;
  const heading = name && headingNamed(name, reader);
  if (!heading) return reader;
  reader.scrollTop = offsetWithin(reader, heading) - 16;
  return heading;
}

// Paper has no buttons, so all that is folded away is shown.
function unfoldReader() {
  while ($("#reader .more")) $("#reader .more").click();
  for (const details of $("#reader").querySelectorAll("details")) details.open = true;
}

function startReader() {
  for (const choice of $("#panes").children) {
    choice.addEventListener("click", () => showPane(choice.dataset.pane));
  }
  $("#skip").addEventListener("click", (event) => {
    event.preventDefault();
    focusReader();
  });
  addEventListener("beforeprint", unfoldReader);
}
