// Ranking concepts by words. MiniSearch scores them, over the index that `okf search` uses.

// Returns a function from a query to the places of the concepts that match it, best first.
function createRanking(index) {
  const { forgiving } = index;
  const reading = createTerms(index.rules);
  const { stopWords, wordsOf, termsOf, isUnspaced, partsOf, joinParts, stemsOf } = reading;
  const terms = index.terms.split(" ");
  const packedPostings = index.postings.split(" ");
  const totalLength = index.lengths.reduce((sum, length) => sum + length, 0);

  // Where `text` is, or would be, among the sorted terms. A Map of them all is slow to make.
  function positionOf(text) {
    let [low, high] = [0, terms.length];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (terms[middle] < text) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function isTerm(text) {
    return terms[positionOf(text)] === text;
  }

  // A term's count in each concept that has it. See `_pack` in viewer/word_index.py.
  function countsOf(term) {
    const counts = {};
    if (!isTerm(term)) return counts;
    const packed = packedPostings[positionOf(term)];
    let place = 0;
    for (const [, step, digits] of packed.matchAll(/(\D)(\d*)/g)) {
      place += step.charCodeAt(0) - "@".charCodeAt(0);
      if (digits !== "0") counts[place] = Number(digits || 1);
    }
    return counts;
  }

  // Loading all of a large index would take seconds, so each search loads only its own terms.
  function engineFor(wanted) {
    const stored = {
      serializationVersion: 2,
      documentCount: index.lengths.length,
      documentIds: index.lengths.map((_, place) => place),
      fieldIds: { text: 0 },
      fieldLength: index.lengths.map((length) => [length]),
      averageFieldLength: [totalLength / index.lengths.length],
      storedFields: {},
      index: wanted.map((term) => [term, { 0: countsOf(term) }]),
    };
    const searchOptions = { bm25: { k: index.k1, b: index.b, d: 0 } };
    const asGiven = { tokenize: (term) => [term], processTerm: (term) => term };
    return MiniSearch.loadJS(stored, { fields: ["text"], searchOptions, ...asGiven });
  }

  // The terms that `word` is the beginning of.
  function completions(word, shortest) {
    if (isUnspaced(word)) {
      // In such a script one character can be a word, but the terms are pairs.
      if ([...word].length > 1) return [];
      return terms.filter((term) => term.includes(word));
    }
    const prefix = joinParts(word);
    if (prefix.length < shortest) return [];
    const firstLonger = positionOf(`${prefix} `);
    const next = terms.slice(firstLonger, firstLonger + forgiving.most_completions);
    return next.filter((term) => term.startsWith(prefix));
  }

  // The terms that may have been meant by a word that no concept has.
  function corrections(word) {
    const typed = joinParts(word);
    const isPlainWord = /^\p{L}+$/u.test(word) && partsOf(word)[0] === word && !isUnspaced(word);
    if (!isPlainWord) return [];
    if (typed.length < forgiving.shortest_typo || typed.length > forgiving.longest_typo) return [];
    const guesses = stemsOf(oneEditFrom(typed));
    // An unfinished word can be longer than its stem: "configurat" against "configur".
    const shortest = Math.max(
      typed.length - forgiving.most_letters_cut,
      forgiving.fewest_letters_left,
    );
    for (let length = shortest; length < typed.length; length++) {
      guesses.push(typed.slice(0, length));
    }
    return [...new Set(guesses)].filter((guess) => isTerm(guess) && !stopWords.has(guess));
  }

  // For each rare word, the terms that it may stand for, and what a match of one is worth.
  function nearMatches(words, shortestPrefix) {
    const near = [];
    for (const word of words.slice(0, forgiving.most_words)) {
      const exact = termsOf(word).at(-1);
      if (exact === undefined) continue;
      const having = Object.keys(countsOf(exact)).length;
      if (having >= forgiving.enough_exact) continue;
      const longer = completions(word, shortestPrefix).filter((term) => term !== exact);
      near.push({ exact, terms: longer, weight: forgiving.prefix_weight });
      if (having > 0) continue; // A word that some concept has is no typo.
      const guesses = corrections(word).filter((term) => !longer.includes(term));
      near.push({ exact, terms: guesses, weight: forgiving.typo_weight });
    }
    return near.filter((match) => match.terms.length > 0);
  }

  // Each concept's score for its best near term, kept below all that have the exact one.
  function nearScores(engine, { exact, terms, weight }) {
    const exactHits = engine.search(exact);
    const best = new Map();
    for (const { id, score } of terms.flatMap((term) => engine.search(term))) {
      best.set(id, Math.max(score, best.get(id) ?? 0));
    }
    for (const { id } of exactHits) best.delete(id);
    if (exactHits.length > 0) {
      const ceiling = forgiving.share_of_worst_exact * exactHits.at(-1).score;
      weight = Math.min(weight, ceiling / Math.max(...best.values()));
    }
    return [...best].map(([id, score]) => ({ id, score: score * weight }));
  }

  function rank(exact, near) {
    const engine = engineFor([...new Set([...exact, ...near.flatMap((match) => match.terms)])]);
    // One term at a time, or MiniSearch would multiply a score by the number of terms matched.
    const hits = [
      ...exact.map((term) => engine.search(term)),
      ...near.map((match) => nearScores(engine, match)),
    ];
    const totals = new Map();
    for (const { id, score } of hits.flat()) totals.set(id, score + (totals.get(id) ?? 0));
    // Scores that agree to nine decimals are tied, and go in order of id.
    const ranked = [...totals].map(([place, total]) => ({ place, score: Math.round(total * 1e9) }));
    ranked.sort((one, other) => other.score - one.score || one.place - other.place);
    return ranked.map(({ place }) => place);
  }

  return (query) => {
    const words = [...new Set(wordsOf(query))];
    let exact = [...new Set(words.flatMap(termsOf))];
    // A query of nothing but stop words can still find a title such as "How to".
    if (exact.length === 0) exact = words.map((word) => word.toLowerCase());
    const hits = rank(exact, nearMatches(words, forgiving.shortest_prefix));
    if (hits.length > 0 || words.length === 0) return hits;
    // The last word may be only just begun, or look like a stop word so far: "the" of "theme".
    return rank(completions(words.at(-1), 1), []);
  };
}

// Every spelling with one letter dropped, swapped with the next, added or replaced.
function oneEditFrom(word) {
  // Unicode keeps the letters of most alphabets within one block of 128.
  const highest = [...word].sort().at(-1).codePointAt(0);
  const block = Array.from({ length: 128 }, (_, offset) =>
    String.fromCodePoint(highest - (highest % 128) + offset),
  );
  const letters = block.filter((letter) => /[\p{Ll}\p{Lo}]/u.test(letter));
  const spellings = [];
  for (let place = 0; place <= word.length; place++) {
    const before = word.slice(0, place);
    const here = word.charAt(place);
    const after = word.slice(place + 1);
    spellings.push(before + after, before + after.charAt(0) + here + after.slice(1));
    for (const letter of letters) {
      spellings.push(before + letter + here + after, before + letter + after);
    }
  }
  return spellings;
}
