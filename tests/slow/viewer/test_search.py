"""The page's search, against `okf search` and `okf search --for-path`."""

import random
import shutil

import pytest
from playwright.sync_api import expect

from graphs import concept
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.query import search
from okf_memory.store.memory import Memory
from okf_memory.viewer import word_index

ANSWERS = """(queries) => {
  const search = createSearch(bundle);
  const idAt = (place) => bundle.concepts[place].id;
  return queries.map(search).map(({ hits, path }) => ({ ids: hits.map(idAt), path }));
}"""
TEXTS = {
    "retry": "We retried the webhook with backoff. Retries are capped by max_retry_count.",
    "names": "Call getUserName or parseHTTPResponse. The APIs of IT use C++ and C# since v1.2.3.",
    "accents": "Café in Łódź, Straße, smørrebrød and ＪＷＴ. The theme is configuration.",
    "asian": "認証トークンを更新する。토큰을 갱신합니다. 猫と犬。การเข้าสู่ระบบ",
    "stemmed": "Мы обновляем настройки. Οι ρυθμίσεις άλλαξαν. الإعدادات الجديدة. नई किताबें",
    "auth": "Authentication and authorization were added to the organization. We use CI/CD.",
    "node": "Node.js runs the webhook, and the docs say how. See https://example.com/a.html",
}
WORD_QUERIES = [
    *("retrying webhooks", "get_user_name", "user", "HTTP response", "api", "IT", "c++", "c#"),
    *("v1.2.3", "max-retry-count", "cafe", "LODZ", "strasse", "smorrebrod", "jwt", "how to"),
    *("認証", "トークンの更新", "토큰", "猫", "犬", "เข้าสู่", "настройка", "ρυθμίσεων", "إعدادات"),
    *("किताब", "auth", "authoriz", "configurat", "confguration", "webhoko", "настройик", "adding"),
    *(
        "CI/CD",
        "Node.js",
        "https://example.com/a.html",
        "notes/retry",
        "constructor __proto__ user",
    ),
]
FILES = [
    *("Makefile", "src/a.py", "src/api/b.ts", "src/api/v1/c.py", "src/dev/d.py", "lib/[id]/e.ts"),
    *("docs/my notes/f.md", "日本/é.py", "!odd/g.py", "lib/a-b/package.json"),
]
REFS = [
    *(".", "src", "src/", "src/a.py", "src/a.py#main", "src/a.py:10-20", "./src/api", "src\\api"),
    *("src/*", "src/**", "src/*/", "**/*.py", "**/api", "src/**/v?/*.py", "*.py", "Makefile"),
    *("src/{api,dev}", "{src,lib}/**/*.{ts,py}", "lib/[id]", "lib/[id]/*.ts", "src/[!a]*.py"),
    *(
        "src/[]a-c].py",
        "src/[^a].py",
        "src/[z-a].py",
        "**/*a*[-)]*.j*n",
        "docs/my notes",
        "日本/?.py",
    ),
    *("!src/dev", "!**/*.ts", "!src/api/v1/", "!src/{a,b}.py", "!odd", "new/place", "**/a-b/*"),
]


def answers(page, queries):
    return page.evaluate(ANSWERS, queries)


def command_ids(project, requests):
    def ask(memory):
        return [search(memory, request, with_links=False) for request in requests]

    memory = Memory(start=str(project.root))
    return [[hit["concept_id"] for hit in hits] for hits in memory.run(ask)]


def many_tongues(project):
    for name, text in TEXTS.items():
        concept(project, f"notes/{name}", text)
    concept(project, "guide", title="How to")
    concept(project, "old", "A zeppelin.", status="deprecated", superseded_by="guide.md")


def test_words_find_what_the_command_finds(project, visit):
    page = visit(many_tongues)
    expected = command_ids(project, [SearchRequest(query) for query in WORD_QUERIES])
    found = answers(page, WORD_QUERIES)
    for query, ids, answer in zip(WORD_QUERIES, expected, found, strict=True):
        assert ids, query
        assert answer == {"ids": ids, "path": None}, query
    begun, replaced, signs = answers(page, ["we", "zeppelin", "?!"])
    assert sorted(begun["ids"]) == ["notes/node", "notes/retry"]
    assert replaced["ids"] == ["guide", "old"]
    assert signs == {"ids": [], "path": None}


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("acme-retail", "margins"),
        ("cardpack", "how do I create a custom deck"),
        ("portfolio-ko", "버전 계산 방법"),
        ("rim-ja", "永久加入条件"),
    ],
)
def test_a_public_bundle_lists_the_commands_hits(project, visit, name, query):
    def fill(project):
        shutil.rmtree(project / "knowledge")
        project.copy_bundle(name)

    fill.__name__ = name
    page = visit(fill)
    page.fill("#search", query)
    hits = project.json("search", query, "--limit", "3")
    assert len(hits) == 3
    for place, hit in enumerate(hits):
        expect(page.locator("#list a").nth(place)).to_contain_text(hit["title"].replace("`", ""))


def seeded_rules(project):
    chance = random.Random(21)
    for path in FILES:
        project.write(path, "def main():\n    pass\n")
    for number in range(90):
        refs = [REFS[number % len(REFS)], *chance.sample(REFS, number // len(REFS))]
        tier = chance.choice(["hold", "constraint", "context"])
        status = chance.choice(["stable"] * 9 + ["deprecated"])
        concept(project, f"r{number}", code_refs=refs, governance=tier, status=status)
    project.commit()


def seeded_paths():
    """Files and folders that exist, and paths made of their names, in several spellings."""
    chance = random.Random(21)
    names = [name for path in FILES for name in path.split("/")] + ["new", "place", "].py", "^.py"]
    paths = ["."]
    for file in FILES:
        segments = file.split("/")
        for length in range(1, len(segments) + 1):
            paths.append("/".join(segments[:length]))
            for _ in range(3):
                paths.append(
                    "/".join(segments[:length] + chance.sample(names, chance.randint(1, 2)))
                )
    spellings = []
    for path in dict.fromkeys(paths):
        spellings += [f"./{path}", chance.choice([f"{path}/", f".\\{path}", f"./x/../{path}"])]
    return spellings


def test_a_path_gives_its_rules_in_the_commands_order(project, visit):
    page = visit(seeded_rules)
    paths = seeded_paths()
    assert len(paths) > 150
    expected = command_ids(project, [SearchRequest(for_path=path, limit=100) for path in paths])
    for path, ids, answer in zip(paths, expected, answers(page, paths), strict=True):
        assert answer["ids"] == ids, path
        assert answer["path"] is not None, path


def held_files(project):
    for path in ("Makefile", "src/ledger/book.py", "docs/my notes/a.md", "v2/a.py", "old/a.py"):
        project.write(path, f"# {path}\n")
    (project / "current").symlink_to("v2")
    refs = ["src/ledger", "Makefile", "docs/my notes", "current", "old", "db/tables.sql"]
    concept(project, "frozen", title="The ledger is frozen", governance="hold", code_refs=refs)
    concept(project, "style", title="Type everything", governance="constraint", code_refs=["src"])
    project.commit()
    project.git("mv", "old", "renamed")


def test_a_held_file_is_found_however_its_path_is_typed(visit):
    page = visit(held_files)
    page.fill("#search", "src/ledger/book.py")
    rules = page.locator("#list a")
    expect(rules).to_contain_text(["The ledger is frozen", "Type everything"])

    book = "src/ledger/book.py"
    typed = [f" `{book}` ", f"{book}:12:3", f"{book}#Book.add", f"/{book}", book.replace("/", "\\")]
    before = ["/home/me/project/", "C:/project/", "/home/src/fork/", "/work/project/project/"]
    before += ["a/", "b/", "+++ b/", "project/", "../", "~/x/", "@", "file:///workspace/"]
    typed += [start + book for start in before]
    after = ["::test_add[a/b]", ":12:", ":12: x = a / b", ":def add", ",", ".", "(12,3)", "#L4-L9"]
    typed += [book + end for end in after]
    typed += [f"`{book}`,", f"({book}:3)", f'File "/app/{book}", line 3, in add']
    assert answers(page, typed) == [{"ids": ["frozen", "style"], "path": book}] * len(typed)
    held = ["Makefile", "docs/my notes/a.md", "docs/my notes", "docs", "v2/a.py", "renamed/a.py"]
    assert answers(page, held) == [{"ids": ["frozen"], "path": path} for path in held]
    free = ["lib/new.py", "setup.cfg", "docs/other"]
    assert answers(page, free) == [{"ids": [], "path": path} for path in free]
    page.fill("#search", "tables.sql")
    expect(rules).to_contain_text(["The ledger is frozen"])
    sentences = ["ledger", "why is src/ledger frozen", "src/ledger is frozen"]
    assert [answer["path"] for answer in answers(page, sentences)] == [None] * len(sentences)


def verdicts(page, queries):
    found = {}
    for query in queries:
        page.fill("#search", query)
        found[query] = page.inner_text("#found")
    return found


def some_free_files(project):
    for path in ("README.md", "Justfile", "Makefile", "lib/free.py", "src/pay/ledger.py"):
        project.write(path, "")
    refs = ["src/pay/ledger.py", "Makefile", "**/migrations/**"]
    concept(project, "frozen", "See the README.", governance="hold", code_refs=refs)
    project.commit()


def test_a_path_is_called_free_only_if_the_page_can_tell(visit):
    page = visit(some_free_files)
    expected = {
        "README.md": "No project rule governs README.md",
        "Justfile": "No project rule governs Justfile",
        "b/lib/new.py": "No project rule governs lib/new.py",
        "./new/a.py": "No project rule governs new/a.py",
        "Makefile:12": "1 hold governs Makefile",
        "./Makefile:12": "1 hold governs Makefile",
        "src/pay/*.py": "1 hold governs src/pay",
        "src/**": "1 hold governs src",
        "other/migrations/x": "1 hold governs other/migrations/x",
        "UI/UX": "0 found",
        "/opt/x.py": "Cannot tell what governs opt/x.py",
        "lib/free.py|12": "Cannot tell what governs lib/free.py|12",
        "lib/free.py src/a.py": "Cannot tell what governs lib/free.py src/a.py",
        "pay/ledger.py": "Cannot tell what governs pay/ledger.py",
        "fork/src/pay/ledger.py": "Cannot tell what governs fork/src/pay/ledger.py",
    }
    assert verdicts(page, expected) == expected
    expect(page.locator("#list section").first).to_contain_text("May govern it")


def hidden_ref(project):
    project.write("db/cardpack2/schema.sql", "")
    concept(project, "frozen", governance="hold", code_refs=["db/cardpack2/"])
    concept(project, "setup", "POSTGRES_PASSWORD=" + "cardpack2")


def test_no_path_is_called_free_while_a_rule_is_unchecked(visit):
    page = visit(hidden_ref)
    page.fill("#search", "db/cardpack2/schema.sql")
    expect(page.locator("#found b")).to_have_text("Cannot tell what governs")
    for pane in ("#list", "#reader"):
        expect(page.locator(pane)).to_contain_text("what the rules in frozen govern")


def test_a_search_has_an_address(visit):
    page = visit(some_free_files)
    page.fill("#search", "src/pay/ledger.py#a b?q=%")
    fragment = page.evaluate("location.hash")
    for width in (1400, 390):
        sent = visit(some_free_files, fragment, width)
        expect(sent.locator("#search")).to_have_value("src/pay/ledger.py#a b?q=%")
        expect(sent.locator("#found")).to_have_text("1 hold governs src/pay/ledger.py")
        expect(sent.locator("#list a").first).to_be_visible()


def far_apart(project):
    for number in range(9):
        concept(project, f"c{number}", "zebra " * (number in (0, 8)) * 12)


def test_concepts_that_are_far_apart_share_a_term(visit, monkeypatch):
    monkeypatch.setattr(word_index, "_LONGEST_STEP", 3)
    assert answers(visit(far_apart), ["zebra"])[0]["ids"] == ["c0", "c8"]
