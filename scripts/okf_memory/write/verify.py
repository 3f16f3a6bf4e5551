"""Recording that someone has reviewed a concept's text."""

from okf_memory.format.concept import as_list
from okf_memory.format.splice import set_fields
from okf_memory.format.text import escape_markdown
from okf_memory.format.trust import DIGEST_KEY
from okf_memory.requests.writes import VerifyRequest
from okf_memory.write.results import WriteResult, result_for
from okf_memory.write.transaction import Write


def verify(write: Write, request: VerifyRequest) -> WriteResult:
    old = write.open(request.concept_id, request.expected_hash)
    before = old.concept
    verified = [
        *as_list(before.fields.get("verified")),
        {**write.authorship, DIGEST_KEY: before.wording},
    ]
    new = write.save(before.id, set_fields(old.text, {"verified": verified}), before)
    line = f"Concept `{before.path}` verified by {escape_markdown(write.author.actor)}."
    write.record("Verification", before.id, line, note=request.change_note)
    return result_for(write, new.concept)
