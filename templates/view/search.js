// The page's search: by words as `okf search` does, or by path as `okf search --for-path` does.

const LONGEST_PATH = 1000;

// Returns a function from a query to { hits, path }, which for a path has four more keys.
//   hits      places in data.concepts, best first. For a path, the concepts that govern it.
//   path      the path that the query named, from the repository's root, or else null
//   isPlaced  false if the page cannot tell which file the query means
//   unsureIn  a place around the path whose links or rules the page lacks, or else null
//   maybe     the further rules that govern it if it is read in another way
//   mentions  the other concepts that match the query's words
function createSearch(data) {
  const { governing, unsurePlaceOf, isRootFile, isKnownPlace, withRefEndingIn } =
    createPathRules(data);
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

  // "src/a.py" is a path. "CI/CD", "Node.js" and "docs" are words, unless the refs say otherwise.
  function namesPath({ text, path, rules, wordHits }) {
    const segments = path.split("/");
    const startsAsKnown = isKnownPlace(segments[0]);
    const hasExtension = /\.[a-z]\w*$/i.test(path);
    const isWebAddress = /^\w+:\/\//.test(text);
    const isConceptId = placeById.has(path.replace(/\.md$/, "")) && !startsAsKnown;
    if (isWebAddress) return false;
    if (/^\.\/|\/$/.test(text) || isRootFile(path)) return true;
    if (/\s/.test(text)) {
      const endsAsPath = hasExtension || !/\s/.test(segments.at(-1));
      return isKnownPlace(path) || (startsAsKnown && endsAsPath);
    }
    if (isConceptId) return false;
    if (text.includes("/")) {
      const rulesOfAnyPath = governing("?/?");
      const hasOwnRule = rules.some((place) => !rulesOfAnyPath.includes(place));
      return hasExtension || startsAsKnown || hasOwnRule || segments.length > 2;
    }
    if (hasExtension) return rules.length > 0 || wordHits.length === 0;
    return rules.length > 0 && startsAsKnown;
  }

  return (query) => {
    const wordHits = byWords(query);
    const typed = query.trim();
    const text = withoutTrimmings(typed.slice(0, LONGEST_PATH), isKnownPlace);
    if (!text) return { hits: wordHits, path: null };
    const { path, others, isPlaced } = placePath(text, data.name, isKnownPlace);
    const rulesFor = (each) => governing(each, text.endsWith("/"));
    const rules = rulesFor(path);
    // "book.py" may be short for "src/book.py", so that file's rules are worth showing too.
    const namesakes = withRefEndingIn(path);
    if (!namesPath({ text, path, rules, wordHits })) {
      return { hits: [...new Set([...wordHits, ...namesakes])], path: null };
    }
    // What was trimmed may be part of the file's name.
    const otherPaths = [...others, segmentsOf(typed.replaceAll("\\", "/")).join("/")];
    const possible = otherPaths.flatMap(rulesFor);
    if (!isPlaced) possible.push(...namesakes);
    const isRuleAt = (place) => data.concepts[place].governance !== "context";
    const maybe = placesNotIn(rules, possible.filter(isRuleAt));
    const mentions = placesNotIn([...rules, ...maybe], [...namesakes, ...wordHits]);
    const unsureIn = [path, ...otherPaths].map(unsurePlaceOf).find(Boolean) ?? null;
    return { hits: rules, path, isPlaced, unsureIn, maybe, mentions };
  };
}

function placesNotIn(taken, places) {
  const left = new Set(places);
  for (const place of taken) left.delete(place);
  return [...left];
}
