import random

from markdown_it import MarkdownIt

from okf_memory.format.code_blocks import without_code_blocks

LINES = [
    *[
        "",
        "",
        "",
        "",
        " ",
        "    ",
        "\t",
        "\r",
        "text",
        "text\r",
        "é",
        "# Title",
        "---",
        "===",
        "___",
    ],
    *["```", "```", "```\r", "````", "```py", "``` a`b", "~~~", "~~~~ ", "```~", " ```", "    ```"],
    *["    code", "     code", "\tcode", "  two", "    - deep", "      ```", "   ~~~"],
    *["- item", "-", "1. item", "2) item", "- ```", "-     code", "> quote", "> ```", ">     code"],
    *["<div>", "<pre>", "</pre>", "<!--", "-->", "- <pre>", "  <!--"],
]
PARSER = MarkdownIt().disable(["inline", "reference"])


def blanked_by_the_parser(text):
    lines = text.split("\n")
    for token in PARSER.parse(text.replace("\r", " ")):
        if token.type in ("fence", "code_block"):
            for number in range(*token.map):
                lines[number] = ""
    return lines


def test_the_blocks_are_those_that_the_parser_finds_in_the_whole_text():
    chance = random.Random(0)
    for _ in range(1_500):
        text = "```\n```\n" + "\n".join(chance.choices(LINES, k=chance.randint(1, 12)))
        blanked = without_code_blocks(text)
        assert len(blanked) == len(text)
        expected = [line.strip() for line in blanked_by_the_parser(text)]
        assert [line.strip() for line in blanked.split("\n")] == expected, text
