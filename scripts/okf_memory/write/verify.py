"""Recording that someone has reviewed a concept's text."""

from okf_memory.format.concept import as_list
from okf_memory.format.splice import set_fields
from okf_memory.format.text import inert
from okf_memory.format.trust import DIGEST_KEY
from okf_memory.requests.writes import Request
from okf_memory.write.results import Result, result_for
from okf_memory.write.transaction import Write


def verify(write: Write, request: Request) -> Result:
    old = write.open(request["concept_id"], request.get("expected_hash"))
    before = old.concept
    verified = [
        *as_list(before.fields.get("verified")),
        {**write.stamp, DIGEST_KEY: before.wording},
    ]
    new = write.save(before.id, set_fields(old.text, {"verified": verified}), before)
    line = f"Concept `{before.path}` verified by {inert(write.author.actor)}."
    write.record("Verification", before.id, line)
    return result_for(write, new.concept)
