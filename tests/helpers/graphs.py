"""Small linked bundles, written by hand as another tool would."""

import json
import subprocess


def concept(project, concept_id, body="", type="Fact", **fields):
    head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    return project.write(f"knowledge/{concept_id}.md", f"---\ntype: {type}\n{head}---\n{body}\n")


def ontology(project, *lines):
    return concept(project, "vocabulary", "\n".join(lines), "Ontology")


def triples(answer):
    return [(edge["source"], edge["rel"], edge["target"]) for edge in answer["edges"]]


def over_mcp(project, *calls):
    """The result of each (tool, arguments), from one real server."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test"}}
    requests = [("initialize", hello)]
    requests += [("tools/call", {"name": name, "arguments": given}) for name, given in calls]
    lines = []
    for number, (method, params) in enumerate(requests):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        lines.append(json.dumps(message) + "\n")
    server = project.spawn("mcp", stdin=subprocess.PIPE)
    out, _ = server.communicate("".join(lines), timeout=60)
    _greeting, *replies = out.splitlines()
    return [json.loads(reply)["result"] for reply in replies]
