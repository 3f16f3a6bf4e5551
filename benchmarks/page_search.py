"""How often the page of `okf view` agrees with `okf search`, on all the labelled prompts."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from judgement import read_labels
from playwright.sync_api import Browser, sync_playwright
from quality import as_bundle, ours
from report import Target, print_table
from retrieval import RetrievalSet

from okf_memory.store.memory import Memory
from okf_memory.viewer.page import write_view

_PROMPT_FILES = ("prompts-test", "prompts-tune", "tasks-test", "tasks-tune")
_FIRST_THREE = """(queries) => {
  const data = JSON.parse(document.querySelector("#data").textContent);
  const search = createSearch(data);
  const idAt = (place) => data.concepts[place].id;
  return queries.map((query) => search(query).hits.slice(0, 3).map(idAt));
}"""


def page_search(work: Path, sets: list[RetrievalSet], public_bundles: Path) -> list[Target]:
    """Print the agreement for each set of prompts. A prompt with no hit at all is left out."""
    places_by_set: dict[str, list[int]] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, bundle, queries in _prompt_sets(work, sets, public_bundles):
            places = _places_of_first_hits(browser, work / "view.html", bundle, queries)
            places_by_set.setdefault(name, []).extend(places)
    rows = []
    targets = []
    for name, places in places_by_set.items():
        first = 100 * places.count(1) / len(places)
        in_three = 100 * (len(places) - places.count(0)) / len(places)
        rows.append([name, f"{len(places):,}", f"{first:.1f}%", f"{in_three:.1f}%"])
        label = f"The page has the first hit among its three, {name}"
        targets.append(Target(label, in_three, 90, "%", at_least=True))
    print_table(["Set", "Prompts", "First in the page too", "Among its first three"], rows)
    return targets


def _prompt_sets(
    work: Path, sets: list[RetrievalSet], public_bundles: Path
) -> Iterator[tuple[str, Path, list[str]]]:
    """The name of a set, a bundle, and the set's prompts for that bundle."""
    labels = [label for name in _PROMPT_FILES for label in read_labels(f"{name}.jsonl")]
    for name in sorted({label["bundle"] for label in labels}):
        copy = work / "public" / name
        if not copy.exists():
            shutil.copytree(public_bundles / name, copy, copy_function=shutil.copyfile)
            for folder in [copy, *copy.rglob("*/")]:
                folder.chmod(0o755)
        prompts = [label["prompt"] for label in labels if label["bundle"] == name]
        yield "prompts and tasks", copy, prompts
    for each in sets:
        for number, group in enumerate(each.groups()):
            bundle = as_bundle(work / "sets" / f"{each.name}-{number}", group)
            yield each.name, bundle, [query["text"] for query in group.queries]


def _places_of_first_hits(
    browser: Browser, out: Path, bundle: Path, queries: list[str]
) -> list[int]:
    """Where the page puts the command's first hit for each query: 1, 2, 3, or else 0."""
    Memory(str(bundle)).run(lambda memory: write_view(memory, str(out)))
    page = browser.new_page(offline=True)
    page.goto(out.as_uri())
    answers = page.evaluate(_FIRST_THREE, queries)
    page.close()
    find = ours(bundle)
    places = []
    for query, first_three in zip(queries, answers, strict=True):
        hits = find(query)
        if not hits:
            continue
        if hits[0] in first_three:
            places.append(first_three.index(hits[0]) + 1)
        else:
            places.append(0)
    return places
