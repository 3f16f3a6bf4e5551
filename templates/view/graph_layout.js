// Which nodes the graph has, and the forces by which d3-force places them.
//
// A node is { id, title, colour, radius, degree, x, y } with either a `concept`, or the `members`
// of a group that stands for many. A click opens its `id`, at its `heading` if it has one.
// A layout is { nodes, links, simulation, isRoomy }.

const MOST_ROOMY_NODES = 150;
const MOST_NEARBY_NODES = 32;
const MOST_NAMED_AROUND_HUB = 12;
const MOST_GROUPS = 6;

function wholeLayout(tallness) {
  return layOut(concepts.map(conceptNode), [], tallness);
}

// A concept and its neighbours, and theirs too while that stays readable.
function nearbyLayout(concept, tallness) {
  const neighbours = [...neighboursOf(concept)];
  if (neighbours.length >= MOST_NEARBY_NODES) return hubLayout(concept, neighbours, tallness);
  let members = new Set([concept, ...neighbours.flatMap((each) => [each, ...neighboursOf(each)])]);
  if (members.size > MOST_NEARBY_NODES) members = new Set([concept, ...neighbours]);
  return layOut([...members].map(conceptNode), [], tallness);
}

// A hub has too many neighbours to draw. The best linked keep a node, and the rest are grouped.
function hubLayout(hub, neighbours, tallness) {
  const centre = conceptNode(hub);
  const nodes = neighbours.map(conceptNode);
  nodes.sort((one, other) => other.degree - one.degree);
  const unnamed = nodes.splice(MOST_NAMED_AROUND_HUB).map((node) => node.concept);

  const folders = groupsBySize(unnamed, (concept) => concept.folder);
  const leftOver = folders.splice(MOST_GROUPS).flatMap((folder) => folder.members);
  const groups = [];
  for (const { name, members } of folders) {
    const title = `${members.length} in ${folderName(name).split("/").pop()}`;
    if (members.length === 1) nodes.push(conceptNode(members[0]));
    else groups.push(groupNode(`${name}index`, title, members));
  }
  if (leftOver.length) {
    const group = groupNode(hub.id, `${leftOver.length} elsewhere`, leftOver);
    group.heading = hub.backlinks.length > hub.links.length ? "linked-from" : "links-to";
    groups.push(group);
  }
  const spokes = groups.map((group) => ({ source: group, target: centre, label: "" }));
  return layOut([centre, ...groups, ...nodes], spokes, tallness);
}

function conceptNode(concept) {
  const degree = neighboursOf(concept).size;
  const radius = Math.min(5 + 1.5 * Math.sqrt(degree), 16);
  const title = withoutBackticks(concept.title);
  return { id: concept.id, title, colour: concept.colour, radius, degree, concept };
}

function groupNode(id, title, members) {
  const radius = Math.min(9 + Math.sqrt(members.length), 24);
  const [commonest] = groupsBySize(members, (concept) => concept.colour);
  return { id, title, colour: commonest.name, radius, degree: members.length, members };
}

function linksAmong(nodes) {
  const conceptNodes = nodes.filter((node) => node.concept);
  const nodeById = new Map(conceptNodes.map((node) => [node.id, node]));
  const links = [];
  for (const source of conceptNodes) {
    for (const [id, group] of Map.groupBy(source.concept.links, ([, target]) => target)) {
      const target = nodeById.get(id);
      if (target) links.push({ source, target, label: namedRelations(group).join(", ") });
    }
  }
  return links;
}

// `tallness` is the height of the pane over its width, which the layout takes on.
function layOut(nodes, furtherLinks, tallness) {
  const links = [...linksAmong(nodes), ...furtherLinks];
  const isRoomy = nodes.length <= MOST_ROOMY_NODES;
  const pull = (node) => (node.degree ? 0.06 : 0.12);
  const simulation = d3.forceSimulation(nodes).stop();
  simulation.force(
    "x",
    d3.forceX().strength((node) => pull(node) * tallness),
  );
  simulation.force(
    "y",
    d3.forceY().strength((node) => pull(node) / tallness),
  );
  if (isRoomy) {
    simulation.alphaDecay(0.012);
    simulation.force("link", d3.forceLink(links).distance(95));
    simulation.force("charge", d3.forceManyBody().strength(-520));
    simulation.force("collide", d3.forceCollide(42));
  } else {
    simulation.alphaDecay(0.035);
    simulation.force("link", d3.forceLink(links).distance(40));
    simulation.force("charge", d3.forceManyBody().strength(-70).theta(1.2));
  }
  // Labels go to the best linked first.
  const byDegree = nodes.toSorted((one, other) => other.degree - one.degree);
  return { nodes: byDegree, links, simulation, isRoomy };
}
