"""Whether a passage that names a path says that the project has it."""

import re
from functools import lru_cache

from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage

# Words by which a path is an example, gone, yet to be made, or a branch. They count in its
# sentence, and also in the heading and the introduction above it.
_EXAMPLE = (
    r"(?i)\b(?:examples?|e[jx]empl[eo]s?|beispiel\w*|например)\b|比如|예시|예:"
    # This character is also in the words for exception, convention, instance, use case and ratio.
    r"|(?<![慣惯条條比实實单單用凡定恒])例(?![外行程])"
)
_GONE_OR_TO_COME = (
    r"(?i)\b(?:removed|deleted|generated|planned|proposed|future|roadmap"
    r"|eliminad\w+|removid\w+|supprim\w+|удал[её]н\w*)\b|删除|削除|삭제|生成|생성"
)
_BRANCH = r"(?i)\b(?:branch(?:es)?|ramas?)\b|分支|ブランチ|브랜치"
# Words by which not every checkout has a file.
_OPTIONAL = (
    r"(?i)\b(?:if|when|where) (?:it |one |they |th\w+ files? )?(?:is |are )?"
    r"(?:exists?|present|available)\b|\bif (?:any|you have (?:one|it|them))\b"
    r"|\b(?:git-?ignored|untracked|optionally|(?:not|n.t) (?:committed|tracked|in git))\b"
    r"|\boptional(?:[:),.]|$)|\bfalls vorhanden|\bsi existe|存在すれば|あれば|如果存在|있으면"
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
# This is sought at the start of the text after the path.
_SENDS_READER_BACK = r"`? ?(?:を参照|を読|に従|[을를] 참[고조])"
# What ends the part of "Read X before you push upstream" that is about X.
_NEXT_CLAUSE = r"(?i)\b(?:before|after|when(?:ever)?|while|until)\b"
# How many characters on either side of a path may bear on it.
_REACH = 300


def claims_to_exist(passage: Passage, mention: str) -> bool:
    """Whether the text around `mention` speaks of it as something that this project has."""
    sentence = _sentence_around(passage, mention)
    context = re.sub(CODE_SPAN, "`", passage.context)
    if ".gitignore" in _near(passage, mention) or re.search(_DISCLAIMER, sentence):
        return False
    if re.search(_OPTIONAL, sentence):
        return False
    is_file = re.search(r"\.[a-z]+\b", mention)
    if not is_file and re.search(_BRANCH, f"{context}\n{sentence}"):
        return False
    if sends_reader_to(passage, mention) or re.match(_SENDS_READER_BACK, _after(passage, mention)):
        return _is_ours_to_read(passage, mention, context)
    if any(re.search(words, f"{context}\n{sentence}") for words in (_EXAMPLE, _GONE_OR_TO_COME)):
        return False
    return not _speaks_of_other_project(f"{passage.context}\n{passage.text}")


def is_optional(passage: Passage, mention: str) -> bool:
    """Whether its sentence, or the introduction to its list, says that `mention` may be absent."""
    _heading, _, introduction = passage.context.partition("\n")
    return bool(re.search(_OPTIONAL, f"{introduction}\n{_sentence_around(passage, mention)}"))


def _is_ours_to_read(passage: Passage, mention: str, context: str) -> bool:
    """Whether a file that the reader is sent to should be here. Its topic does not excuse it."""
    clause = re.split(_NEXT_CLAUSE, _after(passage, mention))[0]
    description, _, _topic = clause.partition(" for ")
    about_it = re.sub(CODE_SPAN, "`", f"{_text_before(passage, mention)} {description.lstrip('`')}")
    if re.search(_EXAMPLE, f"{context}\n{about_it}") or re.search(_GONE_OR_TO_COME, about_it):
        return False
    earlier_text, _, _ = passage.text.partition(mention)
    return not _speaks_of_other_project(f"{passage.context}\n{earlier_text[-_REACH:]}{clause}")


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


def _after(passage: Passage, mention: str) -> str:
    _, _, after = _near(passage, mention).partition(mention)
    return after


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
