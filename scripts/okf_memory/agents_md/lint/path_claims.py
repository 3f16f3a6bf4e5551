"""Whether a passage that names a path says that the project has it."""

import re
from functools import lru_cache

from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage

# Words by which a path is an example, a branch, gone or yet to be made. They count in its
# sentence, and also in the heading and the introduction above it.
_NOT_THERE = (
    r"(?i)\b(?:examples?|branch(?:es)?|removed|deleted|generated|planned|proposed|future|roadmap"
    r"|e[jx]empl[eo]s?|beispiel\w*|например|ramas?|eliminad\w+|removid\w+|supprim\w+|удал[её]н\w*)\b"
    r"|例|比如|예시|예:|分支|ブランチ|브랜치|删除|削除|삭제|生成|생성"
)
# This is sought in a sentence whose code spans and path are each reduced to one backtick.
_DISCLAIMER = (
    r"(?i)\b(?:e\.g|e[jx](?=[.:])|z\. ?B|such as|former(?:ly)?|previously|renamed|no longer"
    r"|(?:not|n.t) (?:yet|exist|committed|tracked|in git)|(?:git-?)?ignored|untracked|will be"
    r"|port(?:ed)? (?:of|from)"
    r"|(?:if|when) (?:it |one |they )?(?:exists?|present|missing|absent|needed|available)"
    r"|generates|optional|at runtime)\b|如 ?`|如果|创建|新建|作成|保存|写入|输出|出力|저장"
    r"|\b(?:like|no|not|old|instead of|rather than|replace[sd]|(?:moved|extracted) from|add"
    r"|(?:re)?creat(?:e|es|ing)|crea|crear|criar|crie|créer|introduce|writes?|outputs?"
    r"|(?:written|saved?|writes?|outputs?)(?: \w+)? (?:to|in|under)):?(?: an?| the| new)* `"
    r"|\b(?:never|do not|don.t) (?:use|put|add|create|place|recreate|import|reference)\b[^,;:]*`"
)
# Words by which a passage speaks of another project's files.
_OTHER_PROJECT = (
    r"(?i)\b(?:cross-repo|upstream|(?:other|another|separate|sibling|external) (?:repo|project))"
    r"|(?:`|\bthe (?!same|whole|entire|git|current)[\w-]+) repo(?:sitory)?\b"
)
# These are sought at the end of the text before the path.
_SENDS_READER_TO = r"(?i)\b(?:see|read|follow|consult|refer to) (?:`,? (?:and |or )?)*$"
_OPENS_OR_FOLLOWS_LABEL = r"^\W*$|: $"
_PLACE_OF_FILE = r"(?i)\b(?:in|at|run|edit) $"
# How many characters on either side of a path may bear on it.
_REACH = 300


def claims_to_exist(passage: Passage, mention: str) -> bool:
    """Whether the text around `mention` speaks of it as something that this project has."""
    sentence = _sentence_around(passage, mention)
    context = re.sub(CODE_SPAN, "`", passage.context)
    if ".gitignore" in _near(passage, mention):
        return False
    if re.search(_NOT_THERE, f"{context}\n{sentence}") or re.search(_DISCLAIMER, sentence):
        return False
    return not _speaks_of_other_project(f"{passage.context}\n{passage.text}")


def sends_reader_to(passage: Passage, mention: str) -> bool:
    return bool(re.search(_SENDS_READER_TO, _text_before(passage, mention)))


def gives_as_place(passage: Passage, mention: str) -> bool:
    """Whether `mention` is the subject of its sentence, or is where that says to look."""
    before = _text_before(passage, mention)
    if re.search(_OPENS_OR_FOLLOWS_LABEL, before) or sends_reader_to(passage, mention):
        return True
    # "In" before a folder often says where new files are to go.
    return not mention.endswith("/") and bool(re.search(_PLACE_OF_FILE, before))


def _text_before(passage: Passage, mention: str) -> str:
    before, _, _ = _near(passage, mention).partition(mention)
    return re.sub(CODE_SPAN, "`", before.removesuffix("`"))


def _sentence_around(passage: Passage, mention: str) -> str:
    sentence = f"{passage.column}: {_near(passage, mention)}"
    return re.sub(CODE_SPAN, "`", sentence).replace(mention, "`")


def _near(passage: Passage, mention: str) -> str:
    """The part of its sentence that bears on `mention`."""
    start = max(passage.text.find(mention), 0)
    text = passage.text[max(start - _REACH, 0) : start + len(mention) + _REACH]
    if text.count("`", 0, min(start, _REACH)) % 2 != passage.text.count("`", 0, start) % 2:
        text = f"`{text}"  # The cut fell inside a code span.
    return passage._replace(text=text).sentence_with(mention)


@lru_cache(maxsize=1)  # asked again for each path of a passage
def _speaks_of_other_project(text: str) -> bool:
    return bool(re.search(_OTHER_PROJECT, text))
