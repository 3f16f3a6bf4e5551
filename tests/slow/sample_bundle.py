"""An invented shop's memory, for the browser tests and for docs/view.png."""

import json

_VOCABULARY = """\
- relation: depends_on (requires, needs)
- relation: explains
- transitive: depends_on
"""
_IDEMPOTENCY = """\
# Why

The gateway times out about once in 400 calls, and a timeout says nothing of whether the card was
charged. A retry under the same key is safe; one under a new key charges twice. So `charge_key`
uses `order.id` alone.

# Rejected

| Option | Why not |
|---|---|
| A random key per attempt | A retry looks like a new charge |
| Never retry | One order in 400 is lost |

Keys are kept for 24 hours, so [retries](/decisions/retry-backoff.md) must end before then.
"""
_CHARGE = """\
def charge_key(order):
    return f"charge-{order.id}"
"""
# id | title | description | the ids it links to, each after any relation
_CONCEPTS = """\
decisions/idempotency-keys|Idempotent charges|Every charge carries a key made from the order id, \
so that a retry never bills twice.|depends_on:decisions/postgres terms/order
decisions/retry-backoff|Retry with backoff|Gateway calls retry five times, doubling from one \
second.|depends_on:decisions/idempotency-keys
decisions/postgres|One Postgres|Orders and the ledger share a database, for one transaction.|
decisions/ledger|Append-only ledger|Entries are never edited; a mistake is reversed by another.|\
depends_on:decisions/postgres depends_on:convention/money
decisions/outbox|Event outbox|Events commit with the row that caused them.|\
depends_on:decisions/postgres
decisions/sessions|Server sessions|A session is a row, so signing out takes effect at once.|\
depends_on:decisions/postgres
decisions/stock-holds|Stock reservations|A basket reserves its items for fifteen minutes.|\
terms/order depends_on:decisions/outbox
convention/money|Money in cents|Amounts are whole minor units, never floats.|
convention/migrations|Two-step migrations|Add first, and drop in a later release.|decisions/postgres
convention/logging|No card data in logs|Log the last four digits at most.|decisions/sessions
traps/webhook-order|Webhooks race|A refund's event can arrive before its charge's.|\
explains:decisions/outbox decisions/idempotency-keys
traps/tax-rounding|Tax rounding|Round each line, not the total, or invoices differ by a cent.|\
explains:convention/money
traps/yen|Yen has no cents|Some currencies have no minor unit.|explains:convention/money
runbooks/double-charge|Double charge|Find both entries by key, then reverse the later.|\
depends_on:decisions/idempotency-keys depends_on:decisions/ledger
runbooks/failover|Database failover|Promote the replica, then restart the workers.|\
depends_on:decisions/postgres decisions/outbox
terms/order|Order|A basket once its payment has been attempted.|
terms/settlement|Settlement|The bank's daily transfer of captured funds.|decisions/ledger
specs/refunds|Partial refunds|Support can refund single lines of a purchase.|\
depends_on:decisions/ledger traps/tax-rounding
tasks/refund-entries|Reversal entries|Write a reversing entry for each line.|\
implements:specs/refunds
tasks/refund-api|Refund endpoint|Accept the lines to refund over HTTP.|implements:specs/refunds \
depends_on:tasks/refund-entries depends_on:decisions/idempotency-keys
tasks/refund-screen|Refund screen|Let support tick what to give back.|implements:specs/refunds \
depends_on:tasks/refund-api
vocabulary|Vocabulary|The relations that this bundle uses.|terms/order
"""
_TYPES = {"convention": "Convention", "vocabulary": "Ontology"}
_MORE = {
    "decisions/idempotency-keys": {
        "body": _IDEMPOTENCY,
        "governance": "constraint",
        "code_refs": ["src/payments/charge.py"],
        "checks": [{"forbid": r"uuid4\(", "example": "key = uuid4()"}],
    },
    "decisions/retry-backoff": {"code_refs": ["src/payments/retry.py"]},
    "decisions/sessions": {"code_refs": ["src/auth/session.py"]},
    "decisions/ledger": {"governance": "hold", "code_refs": ["src/ledger/"]},
    "convention/logging": {
        "code_refs": ["src/", "!src/dev/"],
        "checks": [{"forbid": r"log.*card\.number", "example": "log(card.number)"}],
    },
    "convention/money": {"code_refs": ["src/payments/", "src/ledger/"]},
    "convention/migrations": {"code_refs": ["migrations/*.sql"]},
    "tasks/refund-entries": {"set": {"x-okf-progress": "done", "x-okf-evidence": "9 tests pass"}},
    "vocabulary": {"body": _VOCABULARY},
}


def fill(project):
    """Record the concepts in a project with an empty bundle, then move the code on."""
    for path in ("payments/retry", "auth/session", "ledger/entries"):
        project.write(f"src/{path}.py", f"print({path!r})\n")
    project.write("src/payments/charge.py", _CHARGE)
    creates, links = [], []
    for line in _CONCEPTS.splitlines():
        concept_id, title, description, targets = line.split("|")
        folder = concept_id.partition("/")[0]
        kind = _TYPES.get(folder, folder[:-1].title())
        fields = {"type": kind, "title": title, "description": description}
        creates.append({"op": "create", "concept_id": concept_id, **fields})
        creates[-1] |= _MORE.get(concept_id, {})
        for rel, _, target in (word.rpartition(":") for word in targets.split()):
            links.append({"op": "relate", "source_id": concept_id, "target_id": target, "rel": rel})
    project.okf("batch", "-", stdin=json.dumps(creates + links))
    project.commit("Record what we know of payments")
    project.write("src/payments/charge.py", _CHARGE.replace("order.id", "order.attempt"))
    (project / "src/auth/session.py").unlink()
    project.commit("Rework charges and drop the session table")
