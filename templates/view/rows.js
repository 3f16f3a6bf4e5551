// How a concept looks wherever it is listed: its link, its mark and its badges.

const TONES = {
  bad: ["hold", "broken", "malformed", "blocked", "unproven"],
  warn: ["suspect", "expired", "edited", "dead link", "deprecated"],
  good: ["fresh", "human-reviewed", "done"],
  info: ["constraint", "machine-confirmed", "ready", "in_progress"],
};

// Addresses are "#/ID" and "#/ID#heading". The overview's id is empty.
function addressOf(id, heading = "") {
  const path = id.split("/").map(encodeURIComponent).join("/");
  if (heading) return `#/${path}#${encodeURIComponent(heading)}`;
  return `#/${path}`;
}

function linkTo(id, name, ...children) {
  const link = element(name, children);
  link.href = addressOf(id);
  return link;
}

// A dot in the concept's colour. A constraint's is a square, and a hold's a diamond.
function mark(concept) {
  const made = element(`i.mark.c${concept.colour}`);
  if (isRule(concept)) made.classList.add(concept.governance);
  return made;
}

function badge(word) {
  if (!word) return null;
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "plain";
  return element(`span.badge.${tone}`, word.replace("_", " "));
}

function tierBadge(concept) {
  if (!isRule(concept)) return null;
  return badge(concept.governance);
}

function concernBadges(concept) {
  return [
    concept.review.map((concern) => badge(concern.word)),
    isExpiredRule(concept) && badge("still in force"),
    offencesBadge(concept),
  ];
}

function offencesBadge(concept) {
  if (!hasOffences(concept)) return null;
  return element("span.badge.bad", counted(concept.offences.total, "offence"));
}

// A link with the concept's title, followed by `after`.
function row(concept, ...after) {
  const title = element("span.title", withCode(concept.title));
  title.classList.toggle("retired", concept.deprecated);
  return linkTo(concept.id, "a.row", mark(concept), title, after);
}

// A row with all its badges, and a line below it for each of `details`.
function detailedRow(concept, details) {
  const badges = element("span.badges", tierBadge(concept), concernBadges(concept));
  const lines = details.filter(Boolean).map((text) => element("small.detail", withCode(text)));
  return row(concept, badges, lines);
}

function describedRow(concept) {
  return detailedRow(concept, [concept.description]);
}

// A row with a line for each concern.
function flaggedRow(concept) {
  const item = detailedRow(concept, concept.review.map(reasonsInBrief));
  item.classList.add("in-full");
  return item;
}

function offendedRow(rule) {
  return detailedRow(rule, [rule.offences.places.join(", ")]);
}

function reasonsInBrief(concern) {
  const shown = concern.reasons.slice(0, 3);
  if (concern.reasons.length > shown.length) shown.push("and more");
  return shown.join("; ");
}
