"""Searching texts for the patterns of checks, within a bound on time."""

import re
import time
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from okf_memory import dependencies, limits
from okf_memory.checks import code_patterns
from okf_memory.checks.child_process import Channel, run_in_child
from okf_memory.checks.code_languages import ALL_LANGUAGES, language_name
from okf_memory.checks.matches import Match, describe
from okf_memory.checks.needles import may_match
from okf_memory.format.checks import Check
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command

_MEBIBYTE = 2**20
_EXAMPLE_WIDTH = 80
# In a message from the child, in place of the number of a search.
_PARSING = -1
_FINISHED = -2


class Search(NamedTuple):
    check: Check
    languages: tuple[str, ...] = ()  # a code pattern must suit one of these; if empty, any one


class Source(NamedTuple):
    """A text, and what to look for in it."""

    path: str
    text: str | None  # with None, the patterns are only tried on their examples
    searches: list[Search]
    is_old: bool = False  # then only the checks that have matched in an earlier source are run
    code: str = ""  # the text with what is not code blanked out

    @property
    def language(self) -> str:
        return language_name(self.path, self.code)


# What one search of one source gave: its matches, or why it could not run and the fix.
Answer = list[Match] | str
# By the position of the source. A search that ran and found nothing is left out.
Answers = dict[tuple[int, Search], Answer]


class _Job(NamedTuple):
    sources: list[Source]
    first: int  # the position of the source to start at
    skipped: set[tuple[Search, bool]]  # each with whether it is skipped in old sources, or in new
    matched: set[Check]
    seconds: float  # for all of it
    seconds_each: float


class _CannotSearch(Exception):
    """The reason follows the name of the check."""


def search_all(sources: list[Source], seconds: float) -> Answers:
    """Search every source, in at most `seconds`. A search that hits a bound is not tried again."""
    sources = list(sources)
    answers: Answers = {}
    skipped: set[tuple[Search, bool]] = set()
    matched: set[Check] = set()
    if any(search.check.kind == "forbid_code" for each in sources for search in each.searches):
        dependencies.provide_optional(dependencies.CODE_PARSER, waits=seconds > limits.HOOK_SECONDS)
    deadline = time.monotonic() + seconds
    position = 0
    while any(source.searches for source in sources[position:]):
        seconds_left = deadline - time.monotonic()
        job = _Job(sources, position, skipped, matched, seconds_left, limits.SEARCH_SECONDS)
        messages = run_in_child(_search_in_child, job)
        if not messages:
            return _give_up(job, answers, "could not start a process to run in; try again")
        for position, number, answer in messages:
            if isinstance(answer, list):
                answer = [Match._make(match) for match in answer]
                matched.add(sources[position].searches[number].check)
            if answer:
                answers[position, sources[position].searches[number]] = answer
        if number == _FINISHED:
            break
        if time.monotonic() >= deadline:
            why = f"was not reached within {seconds:g} seconds; run {okf_command('guard')}"
            return _give_up(job._replace(first=position), answers, why)
        source = sources[position]
        if number == _PARSING:
            on_code = [each for each in source.searches if each.check.kind == "forbid_code"]
            for search in on_code:
                answers[position, search] = "took too long to parse the file; exclude it"
            others = [each for each in source.searches if each not in on_code]
            sources[position] = source._replace(searches=others)
        else:
            search = source.searches[number]
            advice = "simplify the pattern, as by removing a repeat inside a repeat"
            answers[position, search] = f"was stopped at the time limit; {advice}"
            skipped.add((search, source.is_old))
    return answers


def _give_up(job: _Job, answers: Answers, why: str) -> Answers:
    for position in range(job.first, len(job.sources)):
        source = job.sources[position]
        for search in source.searches:
            if _is_wanted(search, source, job):
                answers.setdefault((position, search), why)
    return answers


def _is_wanted(search: Search, source: Source, job: _Job) -> bool:
    return not source.is_old or search.check in job.matched


def _search_in_child(job: _Job, channel: Channel) -> None:
    """Announce each search before it starts, so that the parent knows which one never ended."""
    warnings.simplefilter("ignore")  # `re` has remarks on some patterns
    deadline = time.monotonic() + job.seconds
    for position in range(job.first, len(job.sources)):
        source = job.sources[position]
        seconds = job.seconds_each * (1 + len(source.text or "") // _MEBIBYTE)
        for number, search in enumerate(source.searches):
            if (search, source.is_old) in job.skipped or not _is_wanted(search, source, job):
                continue
            channel.send((position, number, None))
            channel.allow(min(seconds, max(deadline - time.monotonic(), 0.001)))
            answer: list[tuple[object, ...]] | str
            try:
                if search.check.kind == "forbid_code" and _needs_parsing(search, source):
                    channel.send((position, _PARSING, None))
                    code_patterns.parse_file(source.code, source.language)
                    channel.send((position, number, None))
                answer = [tuple(match) for match in _matches(search, source)]
                if answer:
                    job.matched.add(search.check)
            except _CannotSearch as error:
                answer = str(error)
            except ImportError:
                answer = _no_parser()
            if answer:
                channel.send((position, number, answer))
    channel.send((0, _FINISHED, None))


def _matches(search: Search, source: Source) -> Iterator[Match]:
    check = search.check
    text = source.text
    if check.kind == "forbid_code":
        spans = _spans_of_code(search, source)
        # What a metavariable matched tells one offence from another. A receiver is not in the span.
        has_receiver = code_patterns.receiver_in(check.pattern)
        tell_apart = code_patterns.has_metavariable(check.pattern) and not has_receiver
        return describe(source.path, text or "", spans, tell_apart=tell_apart)
    regex = _compile(check)
    if text is None or not may_match(check, text):
        return iter(())
    found: Iterator[re.Match[str]] = regex.finditer(text)
    if check.kind != "forbid":
        found = islice(found, 1)
    return describe(source.path, text, map(re.Match.span, found), tell_apart=False)


@cache
def _compile(check: Check) -> re.Pattern[str]:
    try:
        regex = re.compile(check.pattern, re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        advice = "mend it, with a backslash before a sign such as ( that is meant as text"
        raise _CannotSearch(f"is not a regular expression ({error}); {advice}") from None
    if regex.search("") and regex.search("a"):
        raise _CannotSearch("matches even empty text; make it more exact")
    if check.example and not regex.search(check.example):
        raise _missed_example(check, "")
    as_in_a_file = re.sub(r"\r\n?", "\n", check.example)
    if check.kind == "forbid" and check.example and not regex.search(as_in_a_file):
        raise _CannotSearch("never sees a carriage return; set line ends in .gitattributes")
    return regex


def _needs_parsing(search: Search, source: Source) -> bool:
    """Whether the file may have a match. Raises if the check cannot run, whatever the file."""
    words = code_patterns.words_of(search.check.pattern)
    if not all(word in search.check.example for word in words):
        raise _missed_example(search.check, "")
    if not _has_parser():
        raise _CannotSearch(_no_parser())
    if source.text is None or not may_match(search.check, source.text):
        return False
    if len(source.text) > limits.PARSED_CHARACTERS:
        raise _CannotSearch(f"parses at most {limits.PARSED_CHARACTERS:,} characters; exclude it")
    return True


def _spans_of_code(search: Search, source: Source) -> list[tuple[int, int]]:
    _, pattern, example = search.check
    if source.text is None:
        _try_on_example(search)
        return []
    if not _needs_parsing(search, source):
        return []
    reading = code_patterns.reading_of(pattern, example, source.language)
    if reading is None:
        _try_on_example(search)
        reading = code_patterns.reading_without_example(pattern, source.language)
    if reading is None:
        return []
    return code_patterns.spans_in(source.code, source.language, pattern, reading)


def _try_on_example(search: Search) -> None:
    """A rule may cover files in several languages, of which the example suits only some."""
    _, pattern, example = search.check
    languages = search.languages or ALL_LANGUAGES
    if not any(code_patterns.reading_of(pattern, example, each) for each in languages):
        raise _missed_example(search.check, " or ".join(search.languages) or "any language")


def _missed_example(check: Check, languages: str) -> _CannotSearch:
    why = f"does not match its example `{one_line(check.example, _EXAMPLE_WIDTH)}`"
    if languages:
        return _CannotSearch(f"{why} in {languages}; make each a whole expression or statement")
    return _CannotSearch(f"{why}; mend one of them")


@cache
def _has_parser() -> bool:
    from importlib.util import find_spec

    return find_spec("ast_grep_py") is not None


def _no_parser() -> str:
    return f"needs the code parser, which is not installed; run {okf_command('doctor')}"
