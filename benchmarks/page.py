"""How quickly the page of `okf view` answers in Chromium: python benchmarks/page.py PAGE QUERY"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

RUNS = 5
_UNTIL_PAINTED = """async (query) => {
  const start = performance.now();
  %s;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
_SEARCH = "$('#search').value = query; $('#search').dispatchEvent(new Event('input'))"
_OPEN_HUB = "openConcept(mostLinked()[0].id)"


def measure(browser: Browser, address: str, query: str) -> dict[str, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 860}, offline=True)
    start = time.perf_counter()
    page.goto(address)
    times = {"load": (time.perf_counter() - start) * 1000}
    times["search during layout"] = page.evaluate(_UNTIL_PAINTED % _SEARCH, query)
    page.wait_for_selector("canvas[data-settled=true]", timeout=300_000)
    times["graph settled"] = (time.perf_counter() - start) * 1000
    times["search"] = page.evaluate(_UNTIL_PAINTED % _SEARCH, query)
    times["open the most linked"] = page.evaluate(_UNTIL_PAINTED % _OPEN_HUB, query)
    page.close()
    return times


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        address = Path(sys.argv[1]).resolve().as_uri()
        runs = [measure(chromium, address, sys.argv[2]) for _ in range(RUNS)]
    for name in runs[0]:
        print(f"{name:<24}{statistics.median(run[name] for run in runs):6.0f} ms")
