"""The context provider: what Agent Framework calls before and after each run."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar, get_args

from agent_framework import (
    AgentSession,
    ContextProvider,
    FunctionTool,
    Message,
    SessionContext,
    SupportsAgentRun,
)

from okf_memory import dependencies
from okf_memory.agent_framework.recall import Budget, Known, recall
from okf_memory.agent_framework.session_workspace import Access, Writes, workspace_for
from okf_memory.agent_framework.turns import keep_turn
from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.errors import OkfError
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import data_folder, is_inside
from okf_memory.mcp.caller_workspace import user_folder_for
from okf_memory.mcp.tool_arguments import input_schema
from okf_memory.mcp.tools import TOOLS
from okf_memory.secrets.redaction import redact
from okf_memory.secrets.source_files import redact_code
from okf_memory.store.discovery import resolve_bundle

T = TypeVar("T")
Tier = Literal["session", "user", "tenant"]
State = dict[str, Any]  # Agent Framework's type for what a provider keeps in a session

_LOOKUPS = ("okf_search", "okf_show")
_NOTES_ONLY = " Here every id must start with user:, as in user:prefers-tabs."
_log = logging.getLogger("okf_memory")
# One thread does all the blocking work, since a SQLite connection stays with its thread.
_worker = ThreadPoolExecutor(1, "okf-memory")


class OkfMemory(ContextProvider):
    """Gives each run the concepts that bear on its prompt, and okf's tools.

    Args:
        project: A repository, or a bundle's folder.
        budget: The most tokens that recalled text may take in one run.
        count_tokens: How those are counted. The default is an estimate.
        writes: What the model may write: "none", its "notes", or those and the "project".
        approve_writes: Whether each write waits for approval by the application.
        audits: Whether to add the tools that check the bundle. They quote source code.
        capture: Whether to keep each turn, and recall it later.
        tier: Who shares notes and captured turns: a "session", a "user" or a "tenant".
        application: The name under which those are kept. The default is the project's path.
    """

    def __init__(
        self,
        project: str | os.PathLike[str] = ".",
        *,
        budget: int = 2_000,
        count_tokens: Callable[[str], int] = estimate_tokens,
        writes: Writes = "none",
        approve_writes: bool = False,
        audits: bool = False,
        capture: bool = False,
        tier: Tier = "user",
        application: str | None = None,
    ) -> None:
        super().__init__("okf-memory")
        _check_choice("writes", writes, get_args(Writes))
        _check_choice("tier", tier, get_args(Tier))
        _check_choice("capture", capture, (True, False))  # or "off" would turn it on
        if budget < 0:
            raise ValueError(f"The budget is {budget}. Give a number of tokens, or 0 for none.")
        self._project = os.path.realpath(project)
        _check_project(self._project, keeps_text=capture or writes != "none")
        dependencies.prefer_this_python()
        self._budget = Budget(budget, count_tokens)
        self._writes = writes
        self._approve_writes = approve_writes
        self._audits = audits
        self._capture = capture
        self._tier = tier
        self._application = application or self._project

    def identify(
        self, session: AgentSession, *, user: str | None = None, tenant: str | None = None
    ) -> AgentSession:
        """Say whose session this is, and return it. Ids are compared exactly as they are given."""
        for name, value in (("user", user), ("tenant", tenant)):
            if value is not None and not (isinstance(value, str) and value.strip()):
                raise ValueError(f"The {name} is {value!r}. Give an id, as text that is not blank.")
        identity = {"tenant": tenant, "user": user}
        state = session.state.setdefault(self.source_id, {})
        if state.setdefault("identity", identity) != identity:
            raise ValueError("This session is someone else's, history and all. Create a new one.")
        return session

    def folder_of(self, session: AgentSession) -> str:
        """The folder of the notes and captured turns that a session reaches."""
        identity = session.state.get(self.source_id, {}).get("identity", {})
        ids = {name: identity.get(name) for name in ("tenant", "user")}
        if self._tier == "tenant":
            del ids["user"]
        if self._tier == "session":
            ids["session"] = session.session_id
        elif ids[self._tier] is None:
            if self._capture or self._writes == "notes":
                raise ValueError(
                    f"Memory is kept for each {self._tier}, and this session has none. "
                    f'Call identify(session, {self._tier}=...), or pass tier="session".'
                )
            ids["session"] = session.session_id  # so that strangers share nothing
        parts = [f"{name}={value}" for name, value in ids.items() if value is not None]
        return user_folder_for("agent-framework", self._application, *parts)

    async def before_run(
        self,
        *,
        agent: SupportsAgentRun,
        session: AgentSession,
        context: SessionContext,
        state: State,
    ) -> None:
        access = self._access_of(session)
        context.extend_tools(self.source_id, self._tools_for(access))
        prompt = _prompt_in(context.input_messages)
        if not prompt:
            return  # as when a run goes on after an approval
        known = Known(_earlier_prompts(context), keys=[])
        if _is_kept_by_service(session, context):
            known.keys.extend(state.get("sent", []))
        recalled = await _attempt(
            "recall", lambda: recall(workspace_for(access), prompt, self._budget, known)
        )
        if recalled:
            # Not as instructions, which a model trusts. Local history leaves such messages out.
            context.extend_messages(self, [Message("user", [recalled.text])])
            context.metadata[self.source_id] = recalled.keys

    async def after_run(
        self,
        *,
        agent: SupportsAgentRun,
        session: AgentSession,
        context: SessionContext,
        state: State,
    ) -> None:
        sent = list(context.metadata.get(self.source_id, []))
        if self._capture and (key := await self._capture_turn(session, context, state)):
            sent.append(key)
        if _is_kept_by_service(session, context):
            state.setdefault("sent", []).extend(sent)

    async def _capture_turn(
        self, session: AgentSession, context: SessionContext, state: State
    ) -> str | None:
        """Keep the run's prompt and answer, and return the key by which recall knows them."""
        unanswered = state.pop("unanswered", "")
        prompt = _prompt_in(context.input_messages) or unanswered
        response = context.response
        if response is None or not prompt:
            return None
        if response.user_input_requests:
            state["unanswered"] = await _in_worker(lambda: redact_code(prompt))
            return None
        access = self._access_of(session)
        earlier = _earlier_prompts(context)
        return await _attempt(
            "capture", lambda: keep_turn(workspace_for(access), prompt, response.text, earlier)
        )

    def _access_of(self, session: AgentSession) -> Access:
        return Access(self._project, self.folder_of(session), session.session_id, self._writes)

    def _tools_for(self, access: Access) -> list[FunctionTool]:
        """The tools for one run. Each is bound to `access`, which no argument can change."""
        tools = []
        for name, tool in TOOLS.items():
            if tool.writes and self._writes != "none":
                tools.append(_function_tool(name, access, needs_approval=self._approve_writes))
            elif not tool.writes and (self._audits or name in _LOOKUPS):
                tools.append(_function_tool(name, access, needs_approval=False))
        return tools


def _function_tool(name: str, access: Access, *, needs_approval: bool) -> FunctionTool:
    async def call(**arguments: object) -> str:
        reply = await _in_worker(lambda: workspace_for(access).call(name, arguments))
        text: str = reply["content"][0]["text"]
        if reply["isError"]:
            return f"Error: {text}"  # the framework would hide an exception's advice from the model
        return text

    tool = TOOLS[name]
    description = tool.description
    if tool.writes and access.writes == "notes":
        description += _NOTES_ONLY
    return FunctionTool(
        name=name,
        description=description,
        input_model=input_schema(tool),
        func=call,
        approval_mode="always_require" if needs_approval else "never_require",
    )


async def _in_worker(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_worker, work)


async def _attempt(purpose: str, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None and a warning. A full disk must not cost a user the answer."""
    try:
        return await _in_worker(work)
    except (OkfError, OSError) as error:
        _log.warning("This turn goes without %s. %s", purpose, redact(str(error)))
        return None


def _prompt_in(messages: Sequence[Message]) -> str:
    """What the user has said since the last answer. Some applications pass the whole history."""
    texts: list[str] = []
    for message in messages:
        if message.role == "assistant":
            texts.clear()
        elif message.role == "user" and message.text.strip():
            texts.append(message.text)
    return "\n\n".join(texts)


def _earlier_prompts(context: SessionContext) -> list[str]:
    """Each user message that the model gets from history, or from the input before its end."""
    messages = context.get_messages(exclude_sources={"okf-memory"}) + context.input_messages[:-1]
    return [message.text for message in messages if message.role == "user"]


def _is_kept_by_service(session: AgentSession, context: SessionContext) -> bool:
    """Whether the model's service stores the history, and with it all that we have sent."""
    return bool(session.service_session_id or context.options.get("conversation_id"))


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}. Use one of: {', '.join(map(repr, choices))}.")


def _check_project(project: str, *, keeps_text: bool) -> None:
    if not os.path.isdir(project):
        raise ValueError(f"{project} is not a folder. Name a repository, or a bundle's folder.")
    root = worktree_root(project) or resolve_bundle(project, project)
    if keeps_text and is_inside(os.path.realpath(data_folder()), root):
        raise ValueError(
            f"Users' notes and turns would be kept in {data_folder()}, inside the project. "
            "Set OKF_DATA_DIR to a folder outside it."
        )
