// Turning a query into terms, as search/tokens.py does. Its patterns and tables come as `rules`.

function createTerms(rules) {
  const stopWords = new Set(rules.stop_words);
  const marks = new RegExp(rules.marks, "gu");
  const unspacedRun = new RegExp(rules.unspaced_run, "u");
  const anyWord = new RegExp(rules.word, "gu");
  const partBoundary = new RegExp(rules.part_boundary, "u");
  const acronymPlural = new RegExp(rules.acronym_plural, "u");
  const english = new EnglishStemmer();
  const stemmerByScript = [
    [/^\p{Script=Cyrillic}/u, new RussianStemmer()],
    [/^\p{Script=Greek}/u, new GreekStemmer()],
    [/^\p{Script=Arabic}/u, new ArabicStemmer()],
    [/^\p{Script=Devanagari}/u, new HindiStemmer()],
  ];

  // The words as written. A hyphenated or snake-case name is one word, as is a run of CJK.
  function wordsOf(text) {
    let plain = text.normalize("NFKD").replace(marks, "").normalize("NFC");
    for (const [character, spelling] of Object.entries(rules.plain_spellings)) {
      plain = plain.replaceAll(character, spelling);
    }
    return plain.split(unspacedRun).flatMap((piece) => {
      if (isUnspaced(piece)) return [piece];
      return piece.match(anyWord) ?? [];
    });
  }

  // The terms of a word's parts, then one for the whole of it. A stop word has none.
  function termsOf(word) {
    if (isUnspaced(word)) return characterPairs(word);
    const parts = partsOf(word);
    const isAcronym = (part) => part.length > 1 && part === part.toUpperCase();
    const kept = parts.filter((part) => isAcronym(part) || !stopWords.has(part.toLowerCase()));
    if (parts.length > 1) kept.push(word);
    return stemsOf(kept.map(joinParts)).filter(Boolean);
  }

  function characterPairs(run) {
    const characters = [...run];
    if (characters.length === 1) return characters;
    return characters.slice(1).map((character, place) => characters[place] + character);
  }

  function isUnspaced(word) {
    return unspacedRun.test(word);
  }

  function partsOf(word) {
    return word.replace(acronymPlural, "").split(partBoundary).filter(Boolean);
  }

  // One spelling for a name in any style. The last two steps are what Python's casefold adds.
  function joinParts(word) {
    return word.replace(/[-_]/g, "").toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
  }

  // The stem of each word, in the language of the last one's script.
  function stemsOf(words) {
    const [, stemmer] = stemmerByScript.find(([script]) => script.test(words.at(-1))) ?? [];
    return words.map((word) => (stemmer ?? english).stemWord(word).slice(0, rules.longest_term));
  }

  return { stopWords, wordsOf, termsOf, isUnspaced, partsOf, joinParts, stemsOf };
}
