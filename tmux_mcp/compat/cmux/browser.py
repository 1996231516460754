"""Tools that drive the cmux app's browser."""

import json
import time
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from tmux_mcp.backends.window_manager import Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import AnySurface, Placed
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.errors import Ability, BadInput, Step
from tmux_mcp.model import Risk, Submission, masked
from tmux_mcp.terminal.output.clipping import clip
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import SomeText, Text
from tmux_mcp.tools.tool import as_json

_ACTS = "Acts on web pages, with the person's logins."
_READS = "Shows web pages, and whatever the person is logged in to."
_DRIVES, READS_PAGES = "drive a browser", "read web pages"
_SPARE_SECONDS = 2.0

Selector = Annotated[SomeText, Field(description="A CSS selector, or a ref from cmux_browser_snapshot.")]
AnySelector = Annotated[SomeText | None, Field(description="A CSS selector, or a ref from cmux_browser_snapshot.")]


class InBrowser(Placed):
    """Arguments that name a browser surface, or else mean the active or only one."""

    surface: AnySurface = None

    async def locate(self, term: Terminal) -> Surface:
        found = await self.named_or_active(term, self.surface)
        browsers = [each for each in self._pane_tree.window(found.pane) if each.kind == "browser"]
        if found.kind != "browser" and (self.surface or len(browsers) != 1):
            others = " or ".join(ref("surface", each) for each in browsers)
            step = Step(f"give surface as {others}") if others else Step("open one with ", Ability.OPEN_BROWSER)
            raise BadInput(f"{ref('surface', found)} is no browser.", next_steps=[step])
        return found if found.kind == "browser" else browsers[0]

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return ()  # nothing here reaches a shell


async def _browse(term: Terminal, args: InBrowser, method: str, **params: Any) -> str:
    result = await term.windows.browse(args.here.pane, method, params)
    result.pop("page", None)  # a snapshot comes with all of the page's HTML
    return as_json({key: _fitted(masked(value, term.mask)) for key, value in result.items()})


def _fitted(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shown.text if (shown := clip(text)).facts else value


class Open(InBrowser):
    """The arguments of `cmux_browser_open`."""

    url: SomeText | None = Field(None, description="The page to load.")

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, self.surface)


@alias(Risk.EXECUTE, _ACTS, _DRIVES, needs=WindowManager.open_browser)
async def cmux_browser_open(term: Terminal, args: Open) -> str:
    """Open a browser beside a surface, and get its ref."""
    pane = await term.windows.open_browser(args.here.pane, args.url, "right")
    return as_json({"surface": ref("surface", pane), "surface_ref": ref("surface", pane), "raw": replies.ok(pane)})


class Navigate(InBrowser):
    """The arguments of `cmux_browser_navigate`."""

    action: Literal["goto", "back", "forward", "reload"] = Field(description="What to do.")
    url: SomeText | None = Field(None, description="For goto.")

    @model_validator(mode="after")
    def _goes_somewhere(self) -> Self:
        if self.action == "goto" and not self.url:
            raise ValueError("goto needs url")
        return self


@alias(Risk.EXECUTE, _ACTS, _DRIVES, needs=WindowManager.browse)
async def cmux_browser_navigate(term: Terminal, args: Navigate) -> str:
    """Load a page, go back or forward, or reload."""
    if args.action == "goto":
        return await _browse(term, args, "navigate", url=args.url)
    return await _browse(term, args, args.action)


class Snapshot(InBrowser):
    """The arguments of `cmux_browser_snapshot`."""

    interactive: bool | None = Field(None, description="Only what can be clicked or filled in.")
    compact: bool | None = Field(None, description="Leave out empty structure.")
    max_depth: int | None = Field(None, ge=0, description="How deep to go.")
    selector: AnySelector = None


@alias(Risk.READ, _READS, READS_PAGES, needs=WindowManager.browse)
async def cmux_browser_snapshot(term: Terminal, args: Snapshot) -> str:
    """Get a page's structure as text, with a ref for each element."""
    return await _browse(term, args, "snapshot", **args.model_dump(exclude={"surface"}))


class Eval(InBrowser):
    """The arguments of `cmux_browser_eval`."""

    script: SomeText = Field(description="JavaScript.")


@alias(Risk.EXECUTE, "Runs any script in a page, with the person's logins.", _DRIVES, needs=WindowManager.browse)
async def cmux_browser_eval(term: Terminal, args: Eval) -> str:
    """Run JavaScript in a page, and get its value."""
    return await _browse(term, args, "eval", script=args.script)


class Click(InBrowser):
    """The arguments of `cmux_browser_click`."""

    selector: Selector


@alias(Risk.EXECUTE, _ACTS, _DRIVES, needs=WindowManager.browse)
async def cmux_browser_click(term: Terminal, args: Click) -> str:
    """Click an element."""
    return await _browse(term, args, "click", selector=args.selector)


class Fill(Click):
    """The arguments of `cmux_browser_fill`."""

    value: Text = Field(description="The field's new content.")


@alias(Risk.EXECUTE, _ACTS, _DRIVES, needs=WindowManager.browse)
async def cmux_browser_fill(term: Terminal, args: Fill) -> str:
    """Replace what a field holds."""
    return await _browse(term, args, "fill", selector=args.selector, text=args.value)


class Type(Click):
    """The arguments of `cmux_browser_type`."""

    text: SomeText = Field(description="What to add.")


@alias(Risk.EXECUTE, _ACTS, _DRIVES, needs=WindowManager.browse)
async def cmux_browser_type(term: Terminal, args: Type) -> str:
    """Type into a field, after what it holds."""
    return await _browse(term, args, "type", selector=args.selector, text=args.text)


class Wait(InBrowser):
    """The arguments of `cmux_browser_wait`."""

    selector: AnySelector = None
    text: SomeText | None = Field(None, description="Or text on the page.")
    url_contains: SomeText | None = Field(None, description="Or part of the address.")
    load_state: Literal["interactive", "complete"] | None = Field(None, description="Or how far it has loaded.")
    timeout_ms: int = Field(5000, ge=1, description="At most 48000.")


@alias(Risk.READ, _READS, READS_PAGES, needs=WindowManager.browse)
async def cmux_browser_wait(term: Terminal, args: Wait) -> str:
    """Wait for an element, text, address or load state. Running out of time is an error."""
    timeout = max(min(args.timeout_ms, int((term.deadline - time.monotonic() - _SPARE_SECONDS) * 1000)), 1)
    wanted = args.model_dump(include={"selector", "url_contains", "load_state"})
    return await _browse(term, args, "wait", **wanted, text_contains=args.text, timeout_ms=timeout)


class Get(InBrowser):
    """The arguments of `cmux_browser_get`."""

    property: Literal["url", "title", "text", "html", "value", "attr", "count", "box", "styles"] = Field(
        description="All but url and title need a selector."
    )
    selector: AnySelector = None
    attribute: SomeText | None = Field(None, description="For attr.")


@alias(Risk.READ, _READS, READS_PAGES, needs=WindowManager.browse)
async def cmux_browser_get(term: Terminal, args: Get) -> str:
    """Get one property of a page or an element."""
    method = "url.get" if args.property == "url" else f"get.{args.property}"
    return await _browse(term, args, method, selector=args.selector, attr=args.attribute)


class Tab(InBrowser):
    """The arguments of `cmux_browser_tab`."""

    action: Literal["new", "list", "switch", "close"] = Field(description="What to do.")
    tab_index: str | None = Field(None, pattern=r"^[0-9]{1,4}$", coerce_numbers_to_str=True, description="From 0.")


@alias(Risk.WRITE, "Opens, switches and closes the person's browser tabs.", needs=WindowManager.browse)
async def cmux_browser_tab(term: Terminal, args: Tab) -> str:
    """Open, list, switch to or close a browser tab."""
    if args.action == "switch" and args.tab_index is None:
        raise BadInput("switch needs tab_index. The action list shows the tabs.")
    return await _browse(term, args, f"tab.{args.action}", index=args.tab_index and int(args.tab_index))


class Console(InBrowser):
    """The arguments of `cmux_browser_console`."""

    type: Literal["console", "errors"] = Field(description="Console messages, or uncaught errors.")
    action: Literal["list", "clear"] = Field(description="What to do.")


@alias(Risk.WRITE, "Shows a page's console, and can erase it.", READS_PAGES, needs=WindowManager.browse)
async def cmux_browser_console(term: Terminal, args: Console) -> str:
    """List or clear a page's console messages or errors."""
    if args.type == "errors":
        return await _browse(term, args, "errors.list", clear=args.action == "clear")
    return await _browse(term, args, f"console.{args.action}")


TOOLS = (
    cmux_browser_open,
    cmux_browser_navigate,
    cmux_browser_snapshot,
    cmux_browser_eval,
    cmux_browser_click,
    cmux_browser_fill,
    cmux_browser_type,
    cmux_browser_wait,
    cmux_browser_get,
    cmux_browser_tab,
    cmux_browser_console,
)
