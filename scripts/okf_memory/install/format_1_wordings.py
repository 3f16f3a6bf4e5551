"""The second hash of each digest, which a manifest of format 1 lacks. See digests.py.

With these, an upgrade knows the files of 0.1.0 after a formatter has been over them.
"""

FORMAT_1_WORDINGS = {
    "9fa24f11793d329e": "696cda132cc2471b",  # commands/okf-check.md
    "97e7323a16a03678": "1ab2045300822f40",  # commands/okf-init.md
    "11b32ed8f91ab49e": "75be6dbd78477698",  # commands/okf-sync.md
    "581616d403eb4027": "3129e7b23a4ea507",  # skills/okf-check/SKILL.md
    "44f4c6ee63d4b76b": "cf6ef860bf424595",  # skills/okf-init/SKILL.md
    "609528d1f3f624dc": "cad4b896f9883268",  # skills/okf-memory/SKILL.md
    "3bb2997f2b5521b4": "51c6730c4b03ad39",  # skills/okf-memory/references/importing.md
    "86cfb063f8c2a5ac": "f390291c3d085116",  # skills/okf-memory/references/specs.md
    "f04b6a56e32401a7": "29e9399896a74b00",  # skills/okf-memory/references/vocabulary.md
    "fd668defdd267be9": "6d7752e8ec571f34",  # skills/okf-memory/references/writing.md
    "1be4b52849ce4eee": "046d0da66a3fcfc9",  # skills/okf-sync/SKILL.md
    "7ba3fb9415ad60f7": "a2d4de93c188e590",  # templates/agents-block.md
    "541adb42e62acc37": "6839d9645859e289",  # templates/concepts/architecture.md
    "03c81cdf6f220207": "e0c6623614edf9e8",  # templates/concepts/convention.md
    "627c317ddde29bf4": "a2f1187912686646",  # templates/concepts/decision.md
    "1d95baa5e04b7020": "7e54a536eead3850",  # templates/concepts/glossary.md
    "6238278cae017bff": "f3df0deee90d264a",  # templates/concepts/ontology.md
    "e5f528ab2e4ae545": "46fca4e46f0f14fb",  # templates/concepts/runbook.md
    "dea2f77d299e60b1": "f0d69204559c2747",  # templates/concepts/spec.md
    "cfc877e64f1f2098": "93e716219ca852da",  # templates/concepts/task.md
    "b15150db40795266": "0a70becebede3452",  # templates/concepts/trap.md
    "efd947ad582aa22c": "8804d7e2f8236f56",  # .github/workflows/okf-memory.yml
    "8dcffee9cecd0921": "bf987f22ae4515c6",  # AGENTS.md
}
