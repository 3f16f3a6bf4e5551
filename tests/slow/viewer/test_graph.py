"""What the graph lights and labels, also in a large bundle."""

from playwright.sync_api import expect

from graphs import concept
from sample_pages import rim, settle, title_of

# The titles of the nodes whose middle is painted in their full colour.
_BRIGHT = """() => graph.layout.nodes.filter((node) => {
  const [red, green, blue] = pen.getImageData(node.left, node.top, 1, 1).data;
  return graph.colours[`c${node.colour}`] === `rgb(${red}, ${green}, ${blue})`;
}).map((node) => node.title)"""
_LABELS_OVER_NODES = """() => graph.labels.filter((label) => graph.layout.nodes.some((node) =>
  Math.abs(node.left - label.x) < label.halfWidth + node.size &&
  Math.abs(node.top - label.y) < label.halfHeight + node.size))"""
# The share of a square around the open concept that is painted heavily.
_INK = """() => {
  const { left, top } = focusNode();
  const pixels = pen.getImageData(left - 60, top - 60, 120, 120).data;
  return pixels.filter((value, place) => place % 4 === 3 && value > 200).length / 120 ** 2;
}"""
_POSITION = """(title) => {
  const node = graph.layout.nodes.find((each) => each.title.includes(title));
  return { x: node.left, y: node.top };
}"""
# Without this, Chromium warns on the console when pixels are read.
_READ_QUIETLY = """const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return getContext.call(this, kind, { willReadFrequently: true });
}"""


def bright_nodes(page):
    settle(page)
    return set(page.evaluate(_BRIGHT))


def labels(page):
    """The labels' texts, having checked that none covers a node."""
    settle(page)
    assert page.evaluate(_LABELS_OVER_NODES) == []
    return page.evaluate("graph.labels.map((label) => label.text)")


def click_node(page, title):
    settle(page)
    page.locator("canvas").click(position=page.evaluate(_POSITION, title))


def test_a_search_lights_its_matches_and_an_open_hit_its_neighbours(shop):
    page = shop(script=_READ_QUIETLY)
    page.fill("#search", "yen settlement")
    matches = {"Yen has no cents", "Settlement"}
    assert bright_nodes(page) == matches
    page.locator("#list a", has_text="Yen").click()
    assert bright_nodes(page) == {"Yen has no cents", "Money in cents"}
    assert {"Yen has no cents", "Money in cents"} <= set(labels(page))
    page.go_back()
    assert bright_nodes(page) == matches


def odd_name(project):
    concept(project, "日本語/a b%#?", title="The only one")


def test_a_node_opens_its_concept(visit):
    page = visit(odd_name, reduced_motion="no-preference")
    click_node(page, "The only one")
    expect(title_of(page)).to_have_text("The only one")
    page.reload()
    expect(title_of(page)).to_have_text("The only one")


def test_a_hub_of_a_large_bundle_stays_readable(visit):
    page = visit(rim, script=_READ_QUIETLY)
    expect(page.locator("[data-filter=all]")).to_have_text("All 1,838")
    page.locator("#reader a", has_text="from 841 concepts").click()
    expect(title_of(page)).to_contain_text("設定本文と実装予約の分離")
    assert page.locator("*").count() < 3_000
    assert sum(" in " in text for text in labels(page)) == 2
    assert page.evaluate("graph.layout.nodes.length") < 25
    assert page.evaluate("graph.layout.nodes.flatMap((n) => n.members ?? [n]).length") > 841
    assert page.evaluate(_INK) < 0.5

    click_node(page, "in mastery")
    expect(title_of(page)).to_have_text("reference/backstories/mastery")
    page.go_back()
    page.click("#nearby")
    assert any("設定本文" in text for text in labels(page))
    assert page.evaluate(_INK) < 0.5
