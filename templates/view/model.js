// The bundle as the page holds it.

const $ = (selector) => document.querySelector(selector);
const bundle = JSON.parse($("#data").textContent);
const concepts = bundle.concepts;
const byId = new Map(concepts.map((concept) => [concept.id, concept]));
const search = createSearch(bundle);
const CONCERNS = ["broken", "malformed", "expired", "unproven", "edited", "changed", "dead link"];
const FILTERS = {
  all: () => true,
  rules: (concept) => concept.governance !== "context" && !concept.deprecated,
  review: (concept) => concept.review.length > 0,
};

for (const concept of concepts) {
  concept.folder = concept.id.includes("/") ? concept.id.split("/")[0] : "(top level)";
  concept.backlinks = [];
}
for (const concept of concepts) {
  for (const [relation, id] of concept.links) byId.get(id).backlinks.push([relation, concept.id]);
}

// Colours follow types, or folders where a bundle has too many types for that to help.
const groups = (() => {
  const [types, folders] = ["type", "folder"].map((key) => {
    const sizes = [...grouped(concepts, (concept) => concept[key])];
    const largest = sizes.sort((a, b) => b[1].length - a[1].length).slice(0, 8);
    return { largest, covered: largest.flatMap(([, members]) => members).length };
  });
  const byFolder = types.covered < concepts.length * 0.7 && folders.covered > types.covered;
  return (byFolder ? folders : types).largest;
})();
for (const concept of concepts) concept.colour = 8;
groups.forEach(([, members], colour) => members.forEach((concept) => (concept.colour = colour)));

function grouped(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (found.has(key)) found.get(key).push(item);
    else found.set(key, [item]);
  }
  return found;
}

function neighboursOf(concept) {
  return new Set([...concept.links, ...concept.backlinks].map(([, id]) => byId.get(id)));
}

function urgency(concept) {
  return Math.min(...concept.review.map(([word]) => CONCERNS.indexOf(word)));
}

function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function hrefOf(concept) {
  return "#/" + concept.id.split("/").map(encodeURIComponent).join("/");
}

// An element from "tag.class". Strings among the children become text, never markup.
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

function linkTo(concept, name, ...children) {
  return Object.assign(h(name, ...children), { href: hrefOf(concept) });
}

function mark(concept) {
  return h(`i.mark.c${concept.colour}.${concept.governance}`);
}

function badge(word) {
  const tones = {
    bad: ["hold", "broken", "malformed", "blocked", "unproven"],
    warn: ["constraint", "expired", "changed", "edited", "dead link", "deprecated"],
    good: ["fresh", "human-reviewed", "done"],
    info: ["machine-confirmed", "ready", "in_progress"],
  };
  const tone = Object.keys(tones).find((key) => tones[key].includes(word)) ?? "plain";
  return word && h(`span.badge.${tone}`, word.replace("_", " "));
}
