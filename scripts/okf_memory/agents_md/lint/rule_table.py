"""Every rule of the lint. The AAG ids are the Go tool's, and the AGT ids are ours.

An id appears twice where its severity depends on how bad the case is.
"""

from okf_memory.findings import Rule

FILE_OVER_BUDGET = Rule("AGT-001", "warning")
FILE_OVER_BUDGET_AND_CUT_OFF = Rule("AGT-001", "error")
MISSING_PATH = Rule("AGT-002", "warning")
DEAD_LINK = Rule("AGT-003", "error")
DEAD_COMMAND = Rule("AGT-004", "error")
REPEATED_RULE = Rule("AGT-005", "warning")
RULE_FOR_ONE_PATH = Rule("AGT-006", "warning")
HIDDEN = Rule("AGT-007", "error")
HIDDEN_BUT_MENTIONED = Rule("AGT-007", "warning")
DAMAGED_BLOCK = Rule("AGT-008", "error")
DEAD_IMPORT = Rule("AGT-009", "error")
IMPORT_TOO_DEEP = Rule("AGT-009", "warning")

NOT_ASCII = Rule("AAG-001", "error")
NO_MODAL_VERB = Rule("AAG-002", "error")
UNCLOSED_CALL = Rule("AAG-003", "error")
NO_MERMAID = Rule("AAG-004", "error")
BLOCK_OVER_BUDGET = Rule("AAG-005", "error")
