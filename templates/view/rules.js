// Showing a rule: what its tier means, the paths that it governs, and its checks.

const TIER_MEANINGS = {
  hold: "A hold freezes its paths: whoever changes them needs a person's approval.",
  constraint: "A constraint is a rule for anyone who changes its paths. Agents are shown it first.",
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
    offencesOf(rule),
    row(rule, element("span.badges", tierBadge(rule), concernBadges(rule))),
  );
}

// What a rule's own page says of it.
function ruleBox(rule) {
  return element(
    `div.rule.${rule.governance}`,
    governedPaths(rule, 30),
    checkList(rule),
    offencesOf(rule),
    rule.places.length && element("p.quiet", TIER_MEANINGS[rule.governance]),
    rule.places.length && rule.governance === "hold" && approvalLine(rule),
  );
}

function approvalLine(hold) {
  const flag = element("code", `--approve ${hold.id}`);
  return element("p.quiet", withCode("`okf guard` passes a change only with "), flag, ".");
}

// What the rule's checks find in the code.
function offencesOf(rule) {
  if (!rule.offences) return null;
  const { total, places, not_run: notRun } = rule.offences;
  const lines = notRun.map((why) => element("p.offences", withCode(`Not fully checked: ${why}.`)));
  if (!total) return lines;
  const where = places.map((place) => [element("code", place), " "]);
  const count = element("b", `The code has ${counted(total, "offence")}: `);
  return [
    element("p.offences", count, where, total > places.length && "and more"),
    element("p.quiet", withCode("Only new ones fail. `okf review` tells which a branch adds.")),
    lines,
  ];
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
