import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf_memory.search.semantic.body_passages import passages_of
from okf_memory.search.snippets import WIDTH, snippet
from okf_memory.search.tokens import terms_of


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The retries are failing", ["retri", "fail"]),
        ("max_retry_count", ["max", "retri", "count", "maxretrycount"]),
        ("parseHTTPResponse", ["pars", "http", "respons", "parsehttprespons"]),
        ("--dry-run", ["dri", "run", "dryrun"]),
        ("v1.2.3.", ["v1", "2", "3", "v1.2.3"]),
        ("C, C++ and C#", ["c", "c++", "c#"]),
        ("who in IT", ["it"]),
        ("認証トークンをJWTで", ["認証", "証ト", "トー", "ーク", "クン", "ンを", "jwt", "で"]),
        ("配置。缓存", ["配置", "缓存"]),
        ("?! -- ___", []),
    ],
)
def test_terms(text, terms):
    assert terms_of(text) == terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("getUserName", "get_user_name"),
        ("GET_USER_NAME", "get-user-name"),
        ("APIs", "api"),
        ("Café naïve", "cafe naive"),
        (unicodedata.normalize("NFD", "résumé 한국어 ガイド"), "résumé 한국어 ガイド"),
        ("Straße Łódź œuvre", "strasse lodz oeuvre"),
        ("ＪＷＴ ﾄｰｸﾝ", "JWT トークン"),
        ("read‑only hy\xadphen", "read-only hyphen"),
        ("новые токены", "новый токен"),
        ("كَتَبَ", "كتب"),
        ("हिंदी।", "हिंदी"),
    ],
)
def test_spellings_that_match_alike(one, other):
    assert terms_of(one) == terms_of(other) != []


@given(st.text(st.characters(max_codepoint=127)))
def test_one_foreign_character_leaves_the_other_terms_alone(text):
    assert terms_of(f"{text} —") == terms_of(text)


@given(st.text())
def test_terms_can_be_stored_between_spaces(text):
    terms = terms_of(text)
    assert " ".join(terms).split() == terms


FILLER = "Some other matter is set out here at length. " * 20


@pytest.mark.parametrize(
    ("body", "query", "opening"),
    [
        (f"{FILLER}Failed jobs are retried twice. {FILLER}", "retry", "Failed jobs are retried"),
        (f"A cache. {FILLER}The cache expires daily.", "cache expiry expires", "The cache expires"),
        (f"Concatenate. {FILLER}\r\n\r\nUse cat\r\nhere.", "cat", "Use cat here."),
        (f"{FILLER}Call loadUserCache first.", "cache", "Call loadUserCache"),
        (f"İİİ {FILLER}Le café est fermé.", "cafe", "Le café est fermé."),
        ("関係のない文です。" * 40 + "認証は必須です。", "認証", "認証は必須です。"),
    ],
)
def test_a_snippet_opens_at_the_best_sentence(body, query, opening):
    assert snippet(body, terms_of(query)).startswith(opening)


@pytest.mark.parametrize("heading", ["# Related Concepts", "## Related", "### related concepts\r"])
def test_a_snippet_stops_before_the_related_links(heading):
    body = f"Jobs are retried.\n\n{heading}\n- [Queues](queues.md)"
    assert snippet(body, ["retri"]) == "Jobs are retried."
    assert "Queues" in snippet(body, ["queue"])


@pytest.mark.parametrize("shift", range(6))
def test_a_snippet_shows_that_it_is_cut(shift):
    assert snippet(f"needle{'x' * shift} {'words ' * 60}", ["needl"]).endswith("…")


@given(st.text(max_size=400), st.text(max_size=400))
def test_a_snippet_is_one_short_line_with_the_match(before, after):
    text = snippet(f"{before} needle {after}", ["needl"])
    assert "needle" in text and len(text) <= WIDTH and "\n" not in text and "\x1b" not in text


@pytest.mark.parametrize("body", [FILLER * 3, "語" * 2_000])
def test_passages_cover_a_body_without_cutting_words(body):
    passages = passages_of(body)
    assert len(passages) > 2 and max(map(len, passages)) <= 700
    assert (" " if " " in body else "").join(passages) == body.strip()
