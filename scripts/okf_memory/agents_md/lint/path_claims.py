"""Whether a passage that names a path says that the project has it."""

import re

from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage

# Words by which a path is an example, a branch, gone or yet to be made. They count in its
# sentence, and also in the heading and the introduction above it.
_NOT_THERE = (
    r"(?i)\b(?:examples?|branch(?:es)?|removed|deleted|generated|planned|proposed|future|roadmap"
    r"|e[jx]empl[eo]s?|beispiel\w*|например|ramas?|eliminad\w+|removid\w+|supprim\w+|удал[её]н\w*)\b"
    r"|例|比如|예시|예:|分支|ブランチ|브랜치|删除|削除|삭제|生成|생성"
)
# The rest are sought in a sentence whose code spans and path are each reduced to one backtick.
_DISCLAIMER = (
    r"(?i)\b(?:e\.g|e[jx](?=[.:])|z\. ?B|such as|former(?:ly)?|previously|renamed|no longer"
    r"|(?:not|n.t) (?:yet|exist|committed|tracked|in git)|(?:git-?)?ignored|untracked|will be"
    r"|(?:if|when) (?:it |one |they )?(?:exists?|present|missing|absent|needed|available)"
    r"|generates|optional|at runtime)\b|如 ?`|创建|新建|作成"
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
_SENDS_READER_TO = r"(?i)\b(?:see|read|follow|consult|refer to) `"
_GIVES_A_PLACE = r"(?i)^\W*`|: `|\b(?:in|at|under|run|edit) `"


def claims_to_exist(passage: Passage, mention: str) -> bool:
    """Whether the text around `mention` speaks of it as something that this project has."""
    sentence = _sentence_around(passage, mention)
    context = re.sub(CODE_SPAN, "`", passage.context)
    if re.search(_NOT_THERE, f"{context}\n{sentence}") or re.search(_DISCLAIMER, sentence):
        return False
    return not re.search(_OTHER_PROJECT, f"{passage.context}\n{passage.text}")


def sends_reader_to(passage: Passage, mention: str) -> bool:
    return bool(re.search(_SENDS_READER_TO, _sentence_around(passage, mention)))


def gives_as_place(passage: Passage, mention: str) -> bool:
    """Whether `mention` is the subject of its sentence, or is where that says to look."""
    sentence = _sentence_around(passage, mention)
    return bool(re.search(_GIVES_A_PLACE, sentence)) or sends_reader_to(passage, mention)


def _sentence_around(passage: Passage, mention: str) -> str:
    sentence = passage.sentence_with(mention)
    if passage.column:
        sentence = f"{passage.column}: {sentence}"
    return re.sub(CODE_SPAN, "`", sentence).replace(mention, "`")
