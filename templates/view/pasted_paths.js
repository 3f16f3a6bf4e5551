// Reading a path as people paste it: from a diff, a log, a chat or another checkout.

// Each pattern in turn is replaced by the text beside it.
const PATH_TRIMMINGS = [
  [/\\/g, "/"],
  [/^(---|\+\+\+) |^file:\/\//, ""],
  [/^File "(.+)", line \d.*/, "$1"], // Python's traceback
  [/(?<=[^./])[.,;:!?]+$/, ""],
  [/^["'`(<](.+)["'`)>]$/, "$1"],
  [/(:\d|::|\(\d+(, ?\d+)?\)|#(?!.*\/).).*$/, ""], // a line, a test or a name
  [/(?<=\.\w+):.*$/, ""], // what grep found
  [/\/[^/]*([*?]|\{[^/]*,).*$/, "/"], // A glob stands for its folder.
  [/^\*\*\/$/, "./"],
];
// Signs that more than a path is left: an odd character, or words after a file's name.
const MORE_THAN_A_PATH = /[^\p{L}\p{M}\p{N}_./ @+$()[\]-]|\.\w+[ (]/u;
// After a link, `..` leads up from its target.
const GOES_BACK = /[^./]\/\.\.(\/|$)/;
const STARTS_ELSEWHERE = /^(~?|\.\.|[a-z]:)\//i;

function withoutTrimmings(query, isKnownPlace) {
  if (isKnownPlace(query)) return query;
  let text = query;
  for (const [pattern, replacement] of PATH_TRIMMINGS) text = text.replace(pattern, replacement);
  if (isKnownPlace(text.split("/")[0])) return text;
  return text.replace(/^@/, "");
}

function segmentsOf(text) {
  const segments = [];
  for (const segment of text.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}

// The page does not know where the reader's repository lies, but only what is at its root.
//   path      the likeliest path from the root
//   others    further paths that the text may mean
//   isPlaced  whether `path` is plain, and starts with something at the root
function placePath(text, repositoryName, isKnownPlace) {
  const segments = segmentsOf(text);
  const written = segments.join("/") || ".";
  const isPlain = (path) => !MORE_THAN_A_PATH.test(path) && !GOES_BACK.test(text);
  if (text.startsWith("./") || written === ".") {
    return { path: written, others: [], isPlaced: isPlain(written) };
  }
  // Git's diffs put a/ or b/ before each path.
  const hasPrefix = STARTS_ELSEWHERE.test(text) || ["a", "b", repositoryName].includes(segments[0]);
  const endings = segments.map((_, start) => segments.slice(start));
  const rooted = endings.filter((ending) => isKnownPlace(ending[0]));
  const knownDepth = (ending) =>
    ending.findLastIndex((_, last) => isKnownPlace(ending.slice(0, last + 1).join("/")));
  rooted.sort((one, other) => knownDepth(other) - knownDepth(one));
  const readings = rooted.map((ending) => ending.join("/"));

  let path = written;
  if (hasPrefix && readings.length > 0) path = readings[0];
  const isPlaced = readings.includes(path) && isPlain(path);
  if (isPlaced && !hasPrefix) return { path, others: [], isPlaced };
  return { path, others: [written, ...readings], isPlaced };
}
