// Showing why a concept needs review: the reasons, the evidence, and the commands to run.

// The words of viewer/concerns.py, most pressing first.
const CONCERN_MEANINGS = {
  broken: "Code that it describes is gone.",
  suspect: "The code has changed in a way that bears on what it says.",
  expired: "It is past its review date.",
  malformed: "Its file has a mistake.",
  unproven: "Nothing shows that it is done.",
  edited: "Its review no longer counts.",
  "dead link": "It links to something that is not there.",
};
const DIFF_LINE_CLASSES = { "+": "added", "-": "removed", "@": "aside", "[": "aside" };

function concernNotice(concern) {
  const heading = element("p.verdict", badge(concern.word), " ", CONCERN_MEANINGS[concern.word]);
  return element("div.notice", heading, particularsOf(concern));
}

// Most changes have nothing to do with a concept, so these stay folded away.
// But a change to a guarded file may break the rule.
function driftNote(concept) {
  if (isGuarded(concept)) {
    const heading = element("p.verdict", "Its files have changed since it was checked.");
    return element("div.notice", heading, particularsOf(concept.drift));
  }
  const summary = element("summary", "Changed since it was checked, but probably still true");
  return element("details.drift", summary, particularsOf(concept.drift));
}

function particularsOf(concern) {
  return [
    someOf(concern.reasons, (reason) => element("p.reason", withCode(reason)), 8),
    concern.commit && element("p.commit", withCode(concern.commit)),
    concern.steps.map(stepBlock),
    concern.diff && diffBlock(concern.diff),
  ];
}

function diffBlock(diff) {
  const block = element("pre.diff");
  const lines = diff.trimEnd().split("\n");
  for (let number = 0; number < lines.length; number += 1) {
    const line = lines[number];
    const next = lines[number + 1] ?? "";
    if (line.startsWith("--- ") && next.startsWith("+++ ")) {
      const paths = new Set([line.slice(4), next.slice(4)]);
      block.append(element("span.file", [...paths].join(" → ")));
      number += 1;
    } else {
      block.append(element(`span.${DIFF_LINE_CLASSES[line[0]] ?? "same"}`, line));
    }
  }
  return block;
}

function stepBlock([when, command]) {
  if (!command) return element("p.step", withCode(`${when}.`));
  const code = element("code", command);
  const copy = button("button", "Copy", () => copyTextOf(code, copy));
  const condition = element("p", withCode(`${when}:`));
  return element("div.step", condition, element("p.command", code, copy));
}

async function copyTextOf(source, pressed) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    pressed.textContent = "Copied";
  } catch {
    // A frame may not use the clipboard. The text is then ready for the user to copy.
    getSelection().selectAllChildren(source);
    pressed.textContent = "Selected";
  }
}
