"""The commands of the Go tool's tutorial, as typed, with the output that it shows."""

import re
import shlex

from support import Project

RATE = "Standardized on token-bucket rate limiting at the API gateway, 100 req/s per key"


def test_the_go_tutorial(folder):
    demo = Project(folder / "demo")

    def okf(line, where=demo, status=0):
        out = where.okf(*shlex.split(line), status=status).out
        return re.sub(r"\[ ?\d+\.\d\d\]", "[SCORE]", untimed(out))

    def untimed(text):
        return re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME", text)

    assert re.fullmatch(r"okf version v\S+ \(OKF v0.2 specification\)\n", okf("version"))
    commands = "validate search show create update relate init bootstrap agents mcp version"
    assert set(commands.split()) <= set(re.findall(r"  (\w+) ", okf("--help")))
    out = okf('bootstrap demo --name "Demo API"', folder)
    assert out.startswith("Successfully bootstrapped OKF Agent Memory in 'demo'!\nCreated:\n")
    for made in "knowledge/log.md", ".agents/skills/okf-memory/SKILL.md", "AGENTS.md", "Makefile":
        assert (demo / made).is_file()

    out = okf(
        "create decisions/rate-limiting knowledge --type Decision "
        f'--title "Rate limiting strategy" --desc "{RATE}."'
    )
    assert out == (
        "Created concept 'decisions/rate-limiting.md' (Rate limiting strategy) in 'knowledge'\n"
    )
    out = okf(
        'create architecture/cache-layer knowledge --type Concept --title "Redis cache layer" '
        '--desc "Redis sits between the API and Postgres for hot read paths; '
        'cache keys are versioned by schema revision."'
    )
    assert (
        out == "Created concept 'architecture/cache-layer.md' (Redis cache layer) in 'knowledge'\n"
    )
    assert untimed(demo.read("knowledge/decisions/rate-limiting.md")) == (
        f'---\ntype: Decision\ntitle: Rate limiting strategy\ndescription: "{RATE}."\n'
        'generated: { by: agent/cli, at: "TIME" }\nstatus: stable\n---\n'
    )

    assert okf('search "rate limiting" knowledge').startswith(
        "Found 1 matching concept(s) in 'knowledge':\n\n"
        " 1. [context]    [SCORE] decisions/rate-limiting (Decision)\n"
        f"    {RATE}.\n    Matches: title, description, id"
    )
    assert okf("search --for-path pkg/auth/").startswith("No matching concepts")
    shown = okf("show decisions/rate-limiting knowledge")
    assert shown.startswith(
        "ID:          decisions/rate-limiting\nType:        Decision\n"
        f"Title:       Rate limiting strategy\nDescription: {RATE}.\n"
        "Generated:   TIME by agent/cli\n"
    )
    assert shown.endswith("\n\n--- Body ---\n")
    (hit,) = demo.okf("search", "redis cache", "knowledge", "--json").json
    assert hit["concept_id"] == "architecture/cache-layer" and {"score", "matched_on"} < hit.keys()
    out = okf(f'update decisions/rate-limiting knowledge --desc "{RATE}; burst capacity 200."')
    assert out == "Updated concept 'decisions/rate-limiting.md' in 'knowledge'\n"

    out = okf("validate knowledge --strict --drift", status=1)
    assert re.match(
        r"gate +architecture/cache-layer.md: orphan \(no concept links in or out\)", out
    )
    assert out.endswith("Conformant, but the producer gate failed.\n")
    out = okf(
        "relate decisions/rate-limiting architecture/cache-layer knowledge "
        '--desc "Cache hit rate affects effective gateway throughput under rate limits."'
    )
    assert out == "Linked 'decisions/rate-limiting' -> 'architecture/cache-layer' in 'knowledge'\n"
    assert okf("validate knowledge --strict --drift") == (
        'OKF v0.2 check of "knowledge" (v0.2): 2 concept(s), 0 error(s), 0 gate finding(s), '
        "0 warning(s); 0 broken link(s), 0 orphan(s), 0 stale [--strict]. Conformant.\n"
    )
    assert demo.read("knowledge/decisions/index.md") == (
        f"# Decisions\n* [Rate limiting strategy](rate-limiting.md) - {RATE}; burst capacity 200.\n"
    )
    ops = re.findall(r"\*\*(\w+)\*\*", demo.read("knowledge/log.md"))
    assert ops == ["Relate", "Update", "Creation", "Creation", "Initialization"]
