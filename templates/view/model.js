// The bundle as the page holds it. viewer/page_data.py says what each concept has.

const OTHER_COLOUR = 8;

const bundle = JSON.parse($("#data").textContent);
let concepts, byId, colourGroups;
loadConcepts(bundle.concepts);

// The page does this once. In an MCP App, each excerpt takes the place of the last.
function loadConcepts(entries) {
  concepts = entries;
  byId = new Map(concepts.map((concept) => [concept.id, concept]));
  for (const concept of concepts) {
    concept.folder = concept.id.slice(0, concept.id.lastIndexOf("/") + 1);
    concept.topFolder = concept.id.slice(0, concept.id.indexOf("/") + 1);
    concept.colour = OTHER_COLOUR;
    concept.backlinks = [];
  }
  for (const concept of concepts) {
    for (const [relation, id] of concept.links) {
      byId.get(id).backlinks.push([relation, concept.id]);
    }
  }
  colourGroups = chooseColourGroups();
  colourGroups.forEach((group, colour) => {
    for (const concept of group.members) concept.colour = colour;
  });
}

// Colours follow types, or folders where a bundle has too many types for that to help.
function chooseColourGroups() {
  const types = groupsBySize(concepts, (concept) => concept.type || "no type");
  const folders = groupsBySize(concepts, (concept) => folderName(concept.topFolder));
  const coverage = (groups) => groups.slice(0, OTHER_COLOUR).flatMap((each) => each.members).length;
  if (coverage(types) < concepts.length * 0.7 && coverage(folders) > coverage(types)) {
    return folders.slice(0, OTHER_COLOUR);
  }
  return types.slice(0, OTHER_COLOUR);
}

// The items as groups of { name, members }, largest first.
function groupsBySize(items, nameOf) {
  const groups = [...Map.groupBy(items, nameOf)].map(([name, members]) => ({ name, members }));
  return groups.sort((one, other) => other.members.length - one.members.length);
}

// A folder is held as the start that its concepts' ids share: "decisions/", "user:" or "".
function folderName(folder) {
  return folder.replace(/\/$/, "") || "(top level)";
}

// The folder whose index has this id, or undefined.
function folderIndexedBy(id) {
  const folder = id.match(/^(|.*[/:])index$/s)?.[1];
  if (folder === undefined || !conceptsBelow(folder).length) return undefined;
  return folder;
}

function conceptsBelow(folder) {
  return concepts.filter((concept) => concept.id.startsWith(folder));
}

function isRule(concept) {
  return concept.governance !== "context" && !concept.deprecated;
}

function rulesOfTier(tier, among = concepts) {
  return among.filter((concept) => isRule(concept) && concept.governance === tier);
}

function hasOffences(concept) {
  return concept.offences?.total > 0;
}

// Whether `okf guard` judges changes to its files.
function isGuarded(concept) {
  return isRule(concept) && (concept.governance === "hold" || concept.checks.length > 0);
}

function isExpiredRule(concept) {
  return isRule(concept) && concept.review.some((concern) => concern.word === "expired");
}

function needsReview(concept) {
  return concept.review.length > 0;
}

// The concepts that need review, most pressing first. Of two alike, a rule leads.
function conceptsToReview() {
  const words = Object.keys(CONCERN_MEANINGS);
  const urgency = (concept) => words.indexOf(concept.review[0].word);
  const flagged = concepts.filter(needsReview);
  return flagged.sort((one, other) => urgency(one) - urgency(other) || isRule(other) - isRule(one));
}

function neighboursOf(concept) {
  const links = [...concept.links, ...concept.backlinks];
  return new Set(links.map(([, id]) => byId.get(id)));
}
