"""A batch: a JSON list of write requests, each with an `op` that says which it is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.requests.json_arguments import read_request
from okf_memory.requests.writes import WRITE_REQUESTS, WriteRequest

# The arguments that name a concept, and so may start with a scope, as `user:tabs` does.
ADDRESS_ARGUMENTS = ("concept_id", "source_id", "target_id", "new_id", "by")


def read_operations(operations: Sequence[object]) -> list[WriteRequest]:
    count = len(operations)
    limits.enforce("The number of operations", count, limits.BATCH_OPERATIONS, "Split the batch.")
    if not operations:
        raise Refusal("There are no operations. Give a list of at least one.")
    requests = []
    for number, operation in enumerate(operations, 1):
        with numbering_refusals(number, count):
            requests.append(_read_operation(operation))
    return requests


@contextmanager
def numbering_refusals(number: int, count: int) -> Iterator[None]:
    """In a batch of several, make a refusal say which operation it is about."""
    try:
        yield
    except Refusal as refusal:
        if count > 1:
            refusal.args = (f"Operation {number}: {refusal} No operation was applied.",)
        raise


def _read_operation(operation: object) -> WriteRequest:
    arguments = {}
    if isinstance(operation, dict):
        arguments = dict(operation)
    op = arguments.pop("op", None)
    if not isinstance(op, str) or op not in WRITE_REQUESTS:
        ops = ", ".join(WRITE_REQUESTS)
        raise Refusal(f"Each operation is an object whose 'op' is one of: {ops}.")
    return read_request(WRITE_REQUESTS[op], op, arguments)
