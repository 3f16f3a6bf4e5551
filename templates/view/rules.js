// Showing a rule: what its tier means, the paths that it governs, and its checks.

const TIER_MEANINGS = {
  hold: "A hold freezes its paths: an agent needs a person's approval to edit them.",
  constraint: "A constraint is a rule that an agent is shown before it edits these paths.",
};
const CHECK_MEANINGS = {
  forbid: "Forbids text matching",
  forbid_code: "Forbids code like",
  require: "Requires text matching",
  change_with: "Must change together with",
  forbid_command: "Forbids commands matching",
};

// A rule among others, with its paths first.
function ruleCard(rule) {
  return element(
    `div.rule.${rule.governance}`,
    governedPaths(rule, 6),
    rule.description && element("p.sentence", withCode(rule.description)),
    checkList(rule),
    row(rule, element("span.badges", tierBadge(rule), concernBadges(rule))),
  );
}

// What a rule's own page says of it.
function ruleBox(rule) {
  return element(
    `div.rule.${rule.governance}`,
    governedPaths(rule, 30),
    checkList(rule),
    rule.places.length && element("p.quiet", TIER_MEANINGS[rule.governance]),
  );
}

function governedPaths(rule, most) {
  if (rule.places.length) return placeList(rule, most);
  if (rule.checks.some(([kind]) => kind === "forbid_command")) {
    return element("p.quiet", "Applies to an agent's shell commands.");
  }
  if (rule.governance === "hold") {
    return element("p.quiet", "Names no path, so it freezes nothing.");
  }
  return element("p.quiet", "Names no path. Agents get it in their brief.");
}

function placeList(concept, most) {
  const list = someOf(concept.places, placeChip, most);
  list?.classList.add("places");
  return list;
}

function placeChip([ref, note]) {
  const isExclusion = ref.startsWith("!");
  return element(
    "span.place",
    isExclusion && element("small", "except "),
    element("code.ref", ref.replace(/^!/, "")),
    note && element("small", ` (${note})`),
  );
}

function checkList(concept) {
  if (!concept.checks.length) return null;
  return element("ul.checks", concept.checks.map(checkItem));
}

function checkItem([kind, pattern, example]) {
  const item = element("li", `${CHECK_MEANINGS[kind]} `, element("code", pattern));
  if (example) item.append(", such as ", element("code", example));
  return item;
}
