"""Recording that someone has reviewed a concept's text."""

from okf_memory.format.concept import as_list
from okf_memory.format.splice import set_fields
from okf_memory.format.text import escape_markdown
from okf_memory.format.trust import DIGEST_KEY
from okf_memory.requests.writes import VerifyRequest
from okf_memory.write.results import VerifyResult, describe_written
from okf_memory.write.transaction import Write


def verify(write: Write, request: VerifyRequest) -> VerifyResult:
    """Add a review to the concept's `verified` list. It counts only for the present wording."""
    old = write.open(request.concept_id, request.expected_hash)
    before = old.concept
    earlier_reviews = as_list(before.fields.get("verified"))
    review = {**write.authorship, DIGEST_KEY: before.wording}
    text = set_fields(old.text, {"verified": [*earlier_reviews, review]})
    new = write.save(before.id, text, before)
    line = f"Concept `{before.path}` verified by {escape_markdown(write.author.actor)}."
    write.record("Verification", before.id, line, note=request.change_note)
    return {"op": "verify", **describe_written(write, new.concept)}
