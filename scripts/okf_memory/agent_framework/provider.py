"""The context provider: what Agent Framework calls before and after each run."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar, get_args
from uuid import uuid4

from agent_framework import (
    AgentSession,
    ContextProvider,
    FunctionTool,
    Message,
    SessionContext,
    SupportsAgentRun,
)

from okf_memory import dependencies, progress
from okf_memory.agent_framework import messages
from okf_memory.agent_framework.option_checks import check_choice, check_id, check_project
from okf_memory.agent_framework.recall import Budget, Known, recall
from okf_memory.agent_framework.session_workspace import (
    Access,
    Writes,
    delete_identity,
    workspace_for,
)
from okf_memory.agent_framework.told_secrets import marks_in, without_secrets
from okf_memory.agent_framework.turns import keep_turn
from okf_memory.agent_framework.worker import in_worker
from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.errors import NoBundle, OkfError
from okf_memory.mcp.caller_workspace import NEEDS_HASH, user_folder_for
from okf_memory.mcp.tool_arguments import input_schema
from okf_memory.mcp.tools import TOOLS
from okf_memory.secrets.redaction import redact

T = TypeVar("T")
Tier = Literal["session", "user", "tenant"]
State = dict[str, Any]  # Agent Framework's type for what a provider keeps in a session

_LOOKUPS = ("okf_search", "okf_show")
_NOTES_ONLY = " Here every id must start with user:, as in user:prefers-tabs."
_log = logging.getLogger("okf_memory")
_EARLIER_MESSAGES = 40  # to search for secrets, as a history may be older than its marks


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
        check_choice("writes", writes, get_args(Writes))
        check_choice("tier", tier, get_args(Tier))
        switches = {"approve_writes": approve_writes, "audits": audits, "capture": capture}
        for name, value in switches.items():
            check_choice(name, value, (True, False))  # or "off" would turn it on
        if type(budget) is not int or budget < 0:
            raise ValueError(f"The budget is {budget!r}. Give a number of tokens, or 0 for none.")
        if not callable(count_tokens):
            raise ValueError("count_tokens must be a function from text to a number.")
        check_id("application", application)
        if not isinstance(project, str | os.PathLike):
            raise ValueError(f"The project is {project!r}. Give a folder's path.")
        self._project = os.path.realpath(os.path.expanduser(project))
        check_project(self._project, keeps_text=capture or writes != "none")
        dependencies.prefer_this_python()
        progress.log = _log.info
        self._is_warm = False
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
        check_id("user", user)
        check_id("tenant", tenant)
        identity = {"tenant": tenant, "user": user}
        state = session.state.setdefault(self.source_id, {})
        if state.setdefault("identity", identity) != identity:
            raise ValueError("This session is someone else's, history and all. Create a new one.")
        return session

    def folder_of(self, session: AgentSession) -> str:
        """The folder of the notes and captured turns that a session reaches."""
        return self._access_of(session).folder

    async def forget(self, session: AgentSession) -> None:
        """Delete the notes and captured turns that a session reaches, and their cached copies."""
        folder = self.folder_of(session)
        await in_worker(lambda: delete_identity(folder))

    async def warm_up(self) -> None:
        """Read and index the project now, which the first run would do otherwise."""
        access = self._anonymous_access()

        def index() -> None:
            with suppress(NoBundle):
                if workspace_for(access).index_project():
                    return
            _log.warning("%s has no concepts. Name a repository that has a bundle.", self._project)

        self._is_warm = True
        await _attempt("an index", index)

    async def before_run(
        self,
        *,
        agent: SupportsAgentRun,
        session: AgentSession,
        context: SessionContext,
        state: State,
    ) -> None:
        later = messages.providers_after(self, agent)
        if any(isinstance(provider, OkfMemory) for provider in later):
            raise ValueError(
                "An agent takes one OkfMemory. To give it another repository's memory too, "
                "run `okf scopes add` in the first."
            )
        access = self._access_of(session)
        context.extend_tools(self.source_id, self._tools_for(access))
        if not self._is_warm:
            await self.warm_up()
        if self._capture:  # now, since a service may keep the prompt of a run that fails
            await _mark_secrets(context.input_messages, state)
        prompt = messages.prompt_in(context.input_messages)
        if not prompt:
            return  # as when a run goes on after an approval
        known = Known(await messages.earlier_prompts(session, context, later), keys=[])
        if _is_kept_by_service(session, context):
            known.keys.extend(state.get("sent", []))
        recalled = await _attempt(
            "recall", lambda: recall(workspace_for(access), prompt, self._budget, known)
        )
        if recalled:
            messages.add_recalled(recalled.text, self, agent, context)
            context.metadata[self.source_id] = recalled.keys

    async def after_run(
        self,
        *,
        agent: SupportsAgentRun,
        session: AgentSession,
        context: SessionContext,
        state: State,
    ) -> None:
        messages.remove_recalled(context)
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
        prompt = messages.prompt_in(context.input_messages) or unanswered
        response = context.response
        if response is None:
            return None
        history = context.get_messages(exclude_sources={self.source_id})
        await _mark_secrets([*history[-_EARLIER_MESSAGES:], *response.messages], state)
        if not prompt:
            return None

        def redacted(text: str) -> str:
            return without_secrets(text, state["secrets"], state["salt"])

        if response.user_input_requests:
            state["unanswered"] = await in_worker(lambda: redacted(prompt))
            return None
        access = self._access_of(session)
        return await _attempt(
            "capture",
            lambda: keep_turn(workspace_for(access), redacted(prompt), redacted(response.text)),
        )

    def _access_of(self, session: AgentSession) -> Access:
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
            return self._anonymous_access()
        parts = [f"{name}={value}" for name, value in ids.items() if value is not None]
        folder = user_folder_for("agent-framework", self._application, *parts)
        return Access(self._project, folder, is_anonymous=False, writes=self._writes)

    def _anonymous_access(self) -> Access:
        never_written = user_folder_for("agent-framework")
        return Access(self._project, never_written, is_anonymous=True, writes=self._writes)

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
        reply = await in_worker(lambda: workspace_for(access).call(name, arguments))
        text = "\n".join(block["text"] for block in reply["content"])
        if reply["isError"]:
            return f"Error: {text}"  # the framework would hide an exception's advice from the model
        return text

    tool = TOOLS[name]
    description = tool.description
    if name == "okf_update":
        description += NEEDS_HASH
    if tool.writes and access.writes == "notes":
        description += _NOTES_ONLY
    return FunctionTool(
        name=name,
        description=description,
        input_model=input_schema(tool),
        func=call,
        approval_mode="always_require" if needs_approval else "never_require",
    )


async def _mark_secrets(told: Sequence[Message], state: State) -> None:
    salt = state.setdefault("salt", uuid4().hex)
    marks = await in_worker(lambda: marks_in(messages.texts_in(told), salt))
    state.setdefault("secrets", {}).update(marks)


async def _attempt(purpose: str, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None and a warning. A full disk must not cost a user the answer."""
    try:
        return await in_worker(work)
    except (OkfError, OSError) as error:
        _log.warning("This turn goes without %s. %s", purpose, redact(str(error)))
        return None


def _is_kept_by_service(session: AgentSession, context: SessionContext) -> bool:
    """Whether the model's service stores the history, and with it all that we have sent."""
    return bool(session.service_session_id or context.options.get("conversation_id"))
