// The page of one concept.

const MARKDOWN_LINK = /\[([^\]]*)\]\([^)]*\)/g;
const SHORT_CELL = 16; // characters

function conceptPage(concept) {
  const body = bodyOf(concept);
  const page = element(
    "article",
    element("p.crumb", mark(concept), element("b", concept.type), pathLinks(concept.id)),
    element("h1", withCode(concept.title)),
    concept.description && element("p.lead", withCode(concept.description)),
    standingOf(concept),
    successorNotice(concept),
    isRule(concept) && ruleBox(concept),
    concept.review.map(concernNotice),
    concept.drift && driftNote(concept),
    body,
    section("Tasks", someOf(concept.tasks, taskRow)),
    !isRule(concept) && section("Code refs", placeList(concept, 30)),
    !isRule(concept) && section("Checks, not in force", checkList(concept)),
    section("Links to", linkRows(concept.links)),
    section("Linked from", linkRows(concept.backlinks)),
    section("History", historyOf(concept)),
    section("Frontmatter", fieldsOf(concept)),
  );
  // The body's own headings come first, so that they get the names which its links expect.
  const ownHeadings = body.querySelectorAll("h1, h2, h3, h4, h5, h6");
  addHeadingLinks(concept.id, [...ownHeadings, ...page.querySelectorAll("section > h2")]);
  const first = body.firstElementChild;
  if (first?.tagName === "H1" && first.textContent === withoutBackticks(concept.title)) {
    first.remove();
  }
  return page;
}

function bodyOf(concept) {
  const body = element("div.body");
  // The one use of markup. okf rendered it, escaping all that the concept's author wrote.
  body.innerHTML = concept.html;
  for (const wide of body.querySelectorAll("pre, table")) {
    wide.tabIndex = 0; // so that the keyboard can scroll it
  }
  for (const cell of body.querySelectorAll("td")) {
    if (cell.textContent.length > SHORT_CELL) cell.classList.add("wordy");
  }
  return body;
}

// An id, with each of its folders as a link.
function pathLinks(id) {
  const names = id.split("/");
  const lastName = names.pop();
  const path = element("span.path");
  let folder = "";
  for (const name of names) {
    folder += `${name}/`;
    path.append(linkTo(`${folder}index`, "a", name), "/");
  }
  path.append(lastName);
  return path;
}

function standingOf(concept) {
  const list = element("dl.standing");
  const addItem = (name, content) => {
    list.append(element("div", element("dt", name), element("dd", content)));
  };
  const add = (name, ...words) => addItem(name, words.map(badge));
  const stillInForce = isExpiredRule(concept) && "still in force";
  if (!concept.deprecated) add("Governance", concept.governance, stillInForce);
  if (hasOffences(concept)) addItem("Checks", offencesBadge(concept));
  add("Trust", concept.trust);
  const isSuspect = concept.review.some((concern) => concern.word === "suspect");
  add("Freshness", concept.freshness, isSuspect && "suspect");
  const [, due] = concept.fields.find(([key]) => key === "stale_after") ?? [];
  if (due) addItem("Review by", due.replace(/T\d.*/, ""));
  if (concept.state) add("Progress", concept.state);
  if (concept.status !== "stable") add("Status", concept.status);
  return list;
}

function successorNotice(concept) {
  const successor = byId.get(concept.successor);
  if (!successor) return null;
  const link = linkTo(successor.id, "a", withCode(successor.title));
  return element("p.notice", element("b", "Use instead: "), link);
}

function taskRow(id) {
  const task = byId.get(id);
  return row(task, badge(task.state));
}

// A row for each linked concept, with its relations. Those that have one come first.
function linkRows(links) {
  const linked = [];
  for (const [id, group] of Map.groupBy(links, ([, target]) => target)) {
    linked.push({ concept: byId.get(id), relations: namedRelations(group) });
  }
  linked.sort((one, other) => other.relations.length - one.relations.length);
  return someOf(linked, ({ concept, relations }) => {
    return row(
      concept,
      relations.map((relation) => element("code.relation", relation)),
    );
  });
}

function namedRelations(links) {
  return links.map(([relation]) => relation).filter((relation) => relation !== "related");
}

function historyOf(concept) {
  if (!concept.history.length) return null;
  return [
    element("ol.history", concept.history.map(historyItem)),
    concept.earlier && element("p.quiet", withCode(`${concept.earlier} earlier: see \`okf log\`.`)),
  ];
}

function historyItem([at, kind, actor, text]) {
  const head = element("p", element("b", kind || "Note"), element("time", minuteOf(at)), actor);
  return element("li", head, withCode(text.replace(MARKDOWN_LINK, "$1")));
}

function minuteOf(timestamp) {
  return timestamp.slice(0, 16).replace("T", " ");
}

function fieldsOf(concept) {
  const list = element("dl.fields");
  for (const [key, text] of [["tags", concept.tags.join(", ")], ...concept.fields]) {
    if (text) list.append(element("dt", key), element("dd", withCode(text)));
  }
  if (!list.children.length) return null;
  return list;
}
