"""The words in which the outcome of checks is put to the model and to the person."""

from okf_memory.checks.rules import CheckedRule, NotRun, Offence
from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.format.concept import MARK
from okf_memory.format.text import one_line
from okf_memory.recall.quoting import quotation

_MOST_LISTED = 6
_LINE_WIDTH = 400
_REASON_WIDTH = 300

IF_THE_RULE_IS_WRONG = "If the rule is wrong here, send the same again, to put it to the user."
_ON_EXCEPTIONS = f"A deliberate exception needs the user, and a comment `{MARK} ID` on its line."


def edit_turned_back(offences: list[Offence]) -> str:
    return (
        f"Not applied: this edit breaks a checked rule.\n{listing(offences)}\n"
        "Make it again so that it complies. To move old code, remove it from its old place first. "
        f"{IF_THE_RULE_IS_WRONG} {_ON_EXCEPTIONS}"
    )


def command_turned_back(offences: list[Offence]) -> str:
    return (
        f"Not run: this command breaks a checked rule.\n{listing(offences)}\n"
        f"Do it in a way that the rule allows. {IF_THE_RULE_IS_WRONG}"
    )


def offence_question(offences: list[Offence]) -> str:
    return f"This breaks a checked rule, which only the user can allow.\n{listing(offences)}"


def mark_question(marks: list[Offence]) -> str:
    opening = "This marks an exception to a checked rule, which only the user can allow."
    return f"{opening}\n{listing(marks)}"


def written_mark_question(rules: list[CheckedRule]) -> str:
    opening = f"This command may mark an exception ({MARK}), which only the user can allow."
    return f"{opening}\n{quotation([_rule_line(rule) for rule in rules[:_MOST_LISTED]])}"


def taken_for_move(offences: list[Offence]) -> str:
    opening = "This is taken for a move of old code. Remove the original before your turn ends."
    return f"{opening}\n{listing(offences)}"


def offences_made(offences: list[Offence], by_command: bool) -> str:
    opening = "That change breaks a checked rule. Mend it before your turn ends."
    if by_command:
        opening += " If someone else made it while the command ran, leave it and say so."
    return f"{opening}\n{listing(offences)}"


def late_offences(offences: list[Offence]) -> str:
    opening = (
        "okf: changes made while a command ran in the background break checked rules, or mark "
        "exceptions. Who made them is not known."
    )
    return notice(opening, offences)


def marks_made(marks: list[Offence]) -> Decision:
    if not marks:
        return SILENCE
    opening = "okf: that change marked an exception to a checked rule. Nothing was reverted."
    context = f"{opening}\n{listing(marks)}\nTell the user, and ask whether to keep it."
    return Decision(context=context, notice=notice(opening, marks))


def offences_standing(offences: list[Offence]) -> str:
    return (
        f"Your changes break checked rules:\n{listing(offences)}\n"
        "Mend them now. If a rule is wrong here, say why: the user is told of what still stands."
    )


def warning_of(not_run: list[NotRun]) -> Decision:
    """Tell agent and person of the checks that gave no answer, if there are any."""
    if not not_run:
        return SILENCE
    lines = []
    for rule, path, why in dict.fromkeys(not_run):
        lines.append(one_line(f"- {rule.address} on {path or 'the command'}: {why}", _LINE_WIDTH))
    lines = _first_of(lines)
    opening = "okf: a check could not run, so its rule may be broken."
    context = f"{opening} Keep to it yourself.\n{quotation(lines)}"
    return Decision(context=context, notice="\n".join([opening, *lines]))


def listing(offences: list[Offence]) -> str:
    """The offences under their rules and reasons, quoted as data."""
    return quotation(_lines_for(offences))


def notice(opening: str, offences: list[Offence]) -> str:
    return "\n".join([opening, *_lines_for(offences)])


def _lines_for(offences: list[Offence]) -> list[str]:
    by_rule: dict[CheckedRule, list[Offence]] = {}
    for offence in offences:
        by_rule.setdefault(offence.rule, []).append(offence)
    # The rules share the room, so that one with many offences hides no other.
    most_each = max(_MOST_LISTED // len(by_rule), 1)
    lines = []
    listed = 0
    for rule, against in list(by_rule.items())[:_MOST_LISTED]:
        lines.append(_rule_line(rule))
        for offence in against[:most_each]:
            lines.append("  " + one_line(f"{_place_of(offence)} {offence.what}", _LINE_WIDTH))
            listed += 1
    if listed < len(offences):
        lines.append(f"And {len(offences) - listed:,} more.")
    return lines


def _rule_line(rule: CheckedRule) -> str:
    return one_line(f"- {rule.address}: {rule.reason}", _REASON_WIDTH)


def _place_of(offence: Offence) -> str:
    if offence.line:
        return f"{offence.path}:{offence.line}"
    return offence.path or "The command"


def _first_of(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_LISTED:
        return lines
    return [*lines[:_MOST_LISTED], f"And {len(lines) - _MOST_LISTED:,} more."]
