"""The command by which a client starts our MCP server. It is committed, so it has no full path."""

LAUNCHER = ".agents/scripts/okf.py"
# The argument by which a hook tells the server where a tool's caller is. It is in no schema.
CALLER_FOLDER = "_caller_folder"
# With a permission that it grants, a hook adds the folder whose bundle it has examined.
GRANTED_FOLDER = "_granted_folder"

# Runs the launcher of the nearest folder, from the working directory up, that has it or a .git.
# It is Python, as Windows starts a server without a shell. Claude Code drops a plugin's server
# whose command equals the project's, so the plugin uses this one too, and sets OKF_LAUNCHER.
FIND_AND_RUN_LAUNCHER = (
    "import os, sys; sys.path = list(filter(None, sys.path)); import pathlib, runpy; "
    f"d = pathlib.Path.cwd(); f = '{LAUNCHER}'; "
    "sys.argv[0] = os.environ.get('OKF_LAUNCHER') or str(next((p for p in [d, *d.parents] "
    "if (p / f).exists() or (p / '.git').exists()), d) / f); "
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)
SERVER_ARGUMENTS = ["-c", FIND_AND_RUN_LAUNCHER, "mcp"]

# An editor may start the server in any folder, and names the workspace by a variable.
SERVER_IN_EDITOR = {
    "type": "stdio",
    "command": "python3",
    "args": [
        "-c",
        f"import os, sys; os.chdir(sys.argv.pop()); {FIND_AND_RUN_LAUNCHER}",
        "mcp",
        "${workspaceFolder}",
    ],
}
