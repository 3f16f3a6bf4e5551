// The page's search: by words as `okf search` does, or by path as `okf search --for-path` does.

// Returns a function from a query to { hits, path, mentions }.
//   hits      places in data.concepts, best first. For a path, the concepts that govern it.
//   path      the path that the query named, from the repository's root, or else null
//   mentions  for a path, the other concepts that match the query's words
function createSearch(data) {
  const { governing, isKnownPlace, withRefEndingIn } = createPathRules(data);
  const placeById = new Map(data.concepts.map((concept, place) => [concept.id, place]));
  // The index is unpacked just after the page shows, or by a search that comes sooner.
  let rank;
  setTimeout(() => (rank ??= createRanking(data.word_index)), 100);

  // A deprecated concept gives its rank to its successor, and comes after all the live ones.
  function byWords(query) {
    rank ??= createRanking(data.word_index);
    const ranked = rank(query);
    const live = [];
    for (const place of ranked) {
      const { deprecated, successor } = data.concepts[place];
      if (!deprecated) live.push(place);
      else if (placeById.has(successor)) live.push(placeById.get(successor));
    }
    return [...new Set([...live, ...ranked])];
  }

  // A path as people paste it: in quotes, with backslashes, or with a line or a name after it.
  function withoutTrimmings(query) {
    const unquoted = query.replace(/^(["'`])(.+)\1$/, "$2").replaceAll("\\", "/");
    return unquoted.replace(/(?<=\.\w+)(#.*[^/]|:\d+([-:]\d+)?)$/, "");
  }

  // The page does not know where the repository lies, but only what its folder is called.
  function fromRoot(text) {
    let segments = [];
    for (const segment of text.split("/")) {
      if (segment === ".." && segments.length > 0) segments.pop();
      else if (segment !== "" && segment !== ".") segments.push(segment);
    }
    const isAbsolute = /^(~?|[a-z]:)\//i.test(text);
    if (isAbsolute && !isKnownPlace(segments[0] ?? "")) {
      segments = segments.slice(segments.indexOf(data.name) + 1);
    }
    return segments.join("/") || ".";
  }

  // "src/a.py" is a path. "CI/CD", "Node.js" and "docs" are words, unless the refs say otherwise.
  function namesPath(text, path, hasRules, hasWordHits) {
    const segments = path.split("/");
    const startsAsKnown = isKnownPlace(segments[0]);
    const hasExtension = /\.[a-z]\w*$/i.test(path);
    if (/^\w+:\/\//.test(text)) return false; // a web address
    if (/^\.\/|\/$/.test(text)) return true;
    if (/\s/.test(text)) {
      const endsAsPath = hasExtension || !/\s/.test(segments.at(-1));
      return isKnownPlace(path) || (startsAsKnown && endsAsPath);
    }
    if (placeById.has(path.replace(/\.md$/, "")) && !startsAsKnown) return false;
    if (text.includes("/")) return hasExtension || startsAsKnown || !hasWordHits;
    if (hasExtension) return hasRules || !hasWordHits;
    return hasRules && startsAsKnown;
  }

  return (query) => {
    const text = withoutTrimmings(query.trim());
    if (!text) return { hits: [], path: null, mentions: [] };
    const path = fromRoot(text);
    const rules = governing(path, text.endsWith("/"));
    const wordHits = byWords(query);
    // "book.py" may be short for "src/book.py", so that file's rules are worth showing too.
    const namesakes = withRefEndingIn(path);
    if (!namesPath(text, path, rules.length > 0, wordHits.length > 0)) {
      return { hits: [...new Set([...wordHits, ...namesakes])], path: null, mentions: [] };
    }
    const mentions = new Set([...namesakes, ...wordHits]);
    for (const place of rules) mentions.delete(place);
    return { hits: rules, path, mentions: [...mentions] };
  };
}
