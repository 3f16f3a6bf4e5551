// The first page: what is frozen, what rules apply, and what needs a look.

const EMPTY_BUNDLE = "The bundle is empty. Record a concept, then run `okf view` again.";
const NO_VERDICT = "This page does not review a branch. For that, run `okf review`.";

function overviewPage() {
  const holds = rulesOfTier("hold");
  const constraints = rulesOfTier("constraint");
  const flagged = conceptsToReview();
  const page = element(
    "article",
    element("h1", `What agents know about ${bundle.name}`),
    element("p.lead", snapshotLine()),
    uncheckedNote(),
    bundle.revision && element("p.revision", withCode(`From ${bundle.revision}. ${NO_VERDICT}`)),
    element(
      "div.counts",
      countLink(counted(holds.length, "hold"), "frozen"),
      countLink(counted(constraints.length, "constraint"), "constraints"),
      countLink(`${flagged.length.toLocaleString("en")} to review`, "needs-review"),
    ),
    !concepts.length && element("p.quiet", withCode(EMPTY_BUNDLE)),
    section("Frozen", tierSummary("hold", holds, "Nothing is frozen.")),
    section("Constraints", tierSummary("constraint", constraints, "There are no constraints.")),
    section(
      "Needs review",
      someOf(flagged, flaggedRow, 8) ?? element("p", "No concept is flagged."),
      blindSpots().map((text) => element("p.quiet", withCode(text))),
    ),
    section("Open work", someOf(openWork(), workRow, 6)),
    section("Folders", subfolderRows("")),
    section("Most linked", mostLinked().map(hubRow)),
  );
  addHeadingLinks("", page.querySelectorAll("section > h2"));
  return page;
}

function snapshotLine() {
  const line = `${counted(concepts.length, "concept")}, as of ${minuteOf(bundle.made)} UTC.`;
  if (bundle.scopes.join() === "project") return line;
  return `${line} Scopes: ${bundle.scopes.join(", ")}.`;
}

// What the flags do not cover.
function blindSpots() {
  const lines = [];
  const unknown = concepts.filter((each) => each.freshness === "unknown" && !each.deprecated);
  if (unknown.length) {
    lines.push(`Not compared with any code: ${counted(unknown.length, "concept")}.`);
  }
  if (bundle.untyped) {
    lines.push(`Left out: ${counted(bundle.untyped, "file")} with no \`type\`. See \`okf check\`.`);
  }
  return lines;
}

// A tile for a text such as "2 holds", which leads to a heading of the overview.
function countLink(text, heading) {
  const [number, ...words] = text.split(" ");
  const link = element("a", element("b", number), ` ${words.join(" ")}`);
  link.href = addressOf("", heading);
  return link;
}

function tierSummary(tier, rules, ifNone) {
  if (!rules.length) return element("p", ifNone);
  const meaning = element("p.quiet", TIER_MEANINGS[tier]);
  // Those that the code breaks come first, and those with no path last.
  const ordered = rules.toSorted((one, other) => !one.places.length - !other.places.length);
  ordered.sort((one, other) => hasOffences(other) - hasOffences(one));
  return [meaning, someOf(ordered, ruleCard, 12)];
}

// The unfinished specs, and the unfinished tasks that belong to none.
function openWork() {
  const live = concepts.filter((concept) => !concept.deprecated);
  const tasksOfSpecs = new Set(live.flatMap((concept) => concept.tasks));
  const unfinished = live.filter((concept) => concept.state && concept.state !== "done");
  return unfinished.filter((concept) => !tasksOfSpecs.has(concept.id));
}

function workRow(work) {
  return row(work, progressOf(work), badge(work.state));
}

function progressOf(spec) {
  if (!spec.tasks.length) return null;
  const bar = element("progress");
  bar.max = spec.tasks.length;
  bar.value = spec.tasks.filter((id) => byId.get(id).state === "done").length;
  bar.setAttribute("aria-label", "Tasks done");
  return element("small.progress", bar, `${bar.value}/${bar.max}`);
}

function mostLinked() {
  const linked = concepts.filter((concept) => concept.backlinks.length && !concept.deprecated);
  const counts = new Map(linked.map((concept) => [concept, linkerCount(concept)]));
  linked.sort((one, other) => counts.get(other) - counts.get(one));
  return linked.slice(0, 8);
}

function linkerCount(concept) {
  return new Set(concept.backlinks.map(([, id]) => id)).size;
}

function hubRow(concept) {
  return row(concept, element("small", `from ${counted(linkerCount(concept), "concept")}`));
}
