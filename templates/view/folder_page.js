// The page of a folder, which stands for its index.md, and the page of an address with nothing.

function folderPage(folder) {
  const members = conceptsBelow(folder);
  const own = members.filter((concept) => !subfolderOf(concept, folder));
  own.sort((one, other) => one.deprecated - other.deprecated);
  return element(
    "article",
    element("p.crumb", element("b", "Folder"), pathLinks(folderName(folder))),
    element("h1", folderName(folder)),
    element("p.lead", counted(members.length, "concept")),
    section("Folders", subfolderRows(folder)),
    section("Concepts", someOf(own, describedRow, 100)),
  );
}

function subfolderRows(folder) {
  const byName = Map.groupBy(conceptsBelow(folder), (concept) => subfolderOf(concept, folder));
  byName.delete("");
  const subfolderRow = ([name, members]) => {
    const size = element("small", counted(members.length, "concept"));
    return linkTo(`${folder}${name}index`, "a.row", element("span.title", name), size);
  };
  return someOf([...byName], subfolderRow, 20);
}

// The name, such as "api/", of the folder just below `folder` that has the concept. Or "".
function subfolderOf(concept, folder) {
  const rest = concept.id.slice(folder.length);
  return rest.slice(0, rest.indexOf("/") + 1);
}

function missingPage(id) {
  return element(
    "article",
    element("h1", "No such concept"),
    element("p.lead", element("code", id)),
    element("p", "It may have moved, or be newer than this page. Try a search."),
  );
}
