"""`okf brief`: print what an agent should know before it starts."""

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.recall.brief import brief
from okf_memory.store.memory import Memory


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    text = Memory(args.bundle).run(lambda memory: brief(memory, has_hooks=False))
    return Reply({"brief": text}, text)
