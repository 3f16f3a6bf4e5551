"""What kind of commit a message describes, and which of its text is a person's own prose."""

import re

from okf_memory.git.commits import Commit

LONGEST_MESSAGE = 6_000  # the rest of a longer one is not read
OMISSION = "[...]"
_SHORTEST_ID = 7

# Coding agents are bots too, but they give reasons.
_HOUSEKEEPING_BOT = re.compile(
    r"(?i)dependabot|renovate|greenkeeper|snyk|pre-commit|github.actions|weblate|crowdin|transifex"
    r"|pyup|scala.steward|release|(?<!\[)\bbot\b"
)
_COSMETIC = r"\b(typos?|spelling|lint(er|ing)?|clippy|copyright|formatting$)\b"
_CHORE = re.compile(
    r"(?i)\W*(\w+(\(.*?\))?!?: *)?(bump|release|prepare (for )?(release|v?\d)|v?\d+\.\d+|"
    r"(update|upgrade) .*(\bto v?\d|dependenc|deps\b|changelog|lock ?file|snapshot)|"
    r"(re)?format\b|(run|apply) (black|prettier|\w*fmt|clang-format)|merge (remote|branch))"
    rf"|style(\(.*?\))?:|.*{_COSMETIC}"
)
_FIX = re.compile(
    r"(?i)\b((bug|hot)?fix(e[sd])?|regression|crash|beh(ebe|oben|ebt)|corrig\w+|arregl\w+|исправ\w+)\b"
    r"|修正|修复|修復|수정|🐛"
)
_REVERT = re.compile(
    r"(?i)\W*(\w+(\(.*?\))?!?: *)?(partial(ly)? )?(revert(s|ed|ir|er)?|roll ?back|back out|откат)\b"
)
# Words by which "Roll back ..." or "Revert ..." says what the program does.
_BEHAVIOUR = re.compile(
    r"(?i)\b(when(ever)?|if|unless|(on|upon|after) (\w+ )?(fail\w*|errors?|exceptions?|timeouts?)"
    r"|(roll ?back|revert) (the |a )?(transactions?|savepoints?|support|button|command)"
    r"|back out of)\b"
)
_PULL_REQUEST = re.compile(r" \(#\d+\)")
_UNDOES = r"(?i)\b(?:revert(?:s|ed|ing)?|roll(?:s|ed)? ?back|back(?:s|ed)? out):?\s+"
_REVERTED_ID = re.compile(rf"{_UNDOES}(?:commit\s+)?([0-9a-f]{{7,64}})\b")
# As in "Reverts org/app#12" and "revert PRs #12 and #13". One that is only mentioned still stands.
_REVERTED_PULL_REQUESTS = re.compile(
    rf"{_UNDOES}(?:(?:the|changes?|of|from|in|PRs?|pull requests?) )*"
    r"((?:\S*(?:#|/pull/)\d+,?(?: and | )?)+)"
)
# As in 'Revert "Cache (#12)"' and "Revert cache (#12) (#13)". A last number is the revert's own.
_REPEATED_PULL_REQUEST = re.compile(r'(\(#\d+\))(?:"|"? \(#\d+\))$')
# Code, a template's comments, what git writes into a revert, and references to issues.
_NOT_PROSE = re.compile(
    r"(?s)```.*?(```|\Z)|<!--.*?(-->|\Z)|<details>.*?(</details>|\Z)"
    r"|This reverts commit\s+\w+(,\s+reversing\s+changes made to \w+)?\.?"
    r"|\b(Closes|Fixes|Resolves) #\d+[,.]?"
)
_NOT_A_PROSE_LINE = re.compile(
    r"(?i)\s*([#>|$]|[-*] \[.\]|[-=]{3}|\(cherry.picked|\w+(-\w+)+: \S+( .*>)?$|[\w-]+-by:|\[.*\]: "
    r"|(\* )?revert \"|(close|fixe?|resolve|ref|revert|see)[sd]?:? \S*(#|/)\d+\S*$|https?://\S+$)"
)
# A squashed commit lists its branch's subjects, such as "* fix tests". Most are notes in passing.
_SQUASHED_SUBJECT = re.compile(
    r"(?<![^\n]\n)(?<![^\n])\* (?!.*\bbecause\b).{,100}(?<!\.)(?=\n\n|\Z)"
)
# A colon that introduces a quotation, code or an address, none of which is prose.
_BEFORE_OMISSION = re.compile(r":[ \t\r]*(?=\n\s{0,20}(>|```|\$ |https?://))")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!^\d\.)(?<![.:] \d\.)(?<=[.!?])\s+|(?<=。)")


def is_by_bot(commit: Commit) -> bool:
    return bool(_HOUSEKEEPING_BOT.search(commit.author))


def is_chore(commit: Commit) -> bool:
    """Whether it is a bump, a release, reformatting or the like."""
    return bool(_CHORE.match(commit.subject[:200]))


def is_cosmetic(commit: Commit) -> bool:
    return bool(re.search(_COSMETIC, commit.subject[:200], re.IGNORECASE))


def is_fix(commit: Commit) -> bool:
    return bool(_FIX.search(commit.subject))


def is_revert(commit: Commit) -> bool:
    # A squashed branch may list a revert of its own work, further down.
    if "This reverts commit" in commit.body[:30]:
        return True
    subject = commit.subject[:200]
    if not _REVERT.match(subject):
        return False
    own_words, _, _ = subject.partition('"')
    return not _BEHAVIOUR.search(own_words) or bool(reverted_names(commit))


def names_of(commit: Commit) -> tuple[str, str]:
    """What a revert may call it by: its short id, or its pull request, as "(#12)"."""
    last_word = commit.subject.rpartition(" ")[2]
    return commit.id[:_SHORTEST_ID], last_word


def reverted_names(revert: Commit) -> list[str]:
    """The names, as in `names_of`, of the commits that a revert undoes."""
    subject = revert.subject[:200]
    # What it quotes is the other commit's subject, and says nothing of this one.
    own_words, _, _ = plain_subject(subject).partition('"')
    text = f"{own_words}.\n{revert.body}"
    names = [commit_id[:_SHORTEST_ID] for commit_id in _REVERTED_ID.findall(text)]
    for listed in _REVERTED_PULL_REQUESTS.findall(text[:LONGEST_MESSAGE]):
        names += [f"(#{number})" for number in re.findall(r"(?:#|/pull/)(\d+)", listed)]
    return names + _REPEATED_PULL_REQUEST.findall(subject)


def reverted_subject(revert: Commit) -> str:
    """What the subject of a revert has in quotation marks, or ""."""
    return plain_subject(revert.subject).partition('"')[2].rpartition('"')[0]


def plain_subject(subject: str) -> str:
    """The subject without the numbers of pull requests, which differ when a change lands again."""
    return _PULL_REQUEST.sub("", subject).strip()


def sentences_of(body: str) -> list[str]:
    """The sentences of a message's body, without code, headings, checklists or trailers."""
    lines = []
    marked = _BEFORE_OMISSION.sub(f": {OMISSION}", body[:LONGEST_MESSAGE])
    prose = _NOT_PROSE.sub("\n\n", marked)
    for line in _SQUASHED_SUBJECT.sub("", prose).split("\n"):
        if _NOT_A_PROSE_LINE.match(line):
            line = ""
        lines.append(re.sub(r"^\s*[-*] ", "\n- ", line).strip(" \t"))
    sentences = []
    for paragraph in "\n".join(lines).split("\n\n"):
        sentences += _SENTENCE_END.split(" ".join(paragraph.split()))
    return list(filter(None, sentences))
