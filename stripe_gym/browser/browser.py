"""The browser actions of one episode. Each returns the page as text."""

import asyncio
import contextlib
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from stripe_gym.browser.chromium import Chromium, ChromiumLease
from stripe_gym.browser.disturbances import LOST_FOCUS, NOTES, RE_RENDER, SLOW_FRAME, Disturbances
from stripe_gym.browser.proxy import Proxy
from stripe_gym.browser.refs import Refs
from stripe_gym.browser.tab import Tab
from stripe_gym.browser.turns import turn
from stripe_gym.errors import ToolError
from stripe_gym.host import runtime
from stripe_gym.host.load import stretched
from stripe_gym.text import MAX_CHARACTERS, NOTE_ROOM, clip, lines_from

T = TypeVar("T")
_Act = Callable[[Tab], Awaitable[object]]

VIEWPORT = (1280, 800)
_ELEMENT_SECONDS = 10
_NAVIGATION_SECONDS = 30
_ACTION_SECONDS = 60
_CLOCK_DRIFT_SECONDS = 60
_LINE = re.compile(r".{1,2000}\n?")  # A longer one counts as several, so that each can be shown.
_BLUR = "document.activeElement?.blur()"
_OPTION_LABELS = "select => [...select.options ?? []].map(option => option.label)"


class PageHungError(ToolError):
    def __str__(self) -> str:
        return "The page hung or crashed, so the browser was restarted."


class Browser:
    def __init__(self, lease: ChromiumLease, proxy: Proxy, now: Callable[[], int]) -> None:
        """Nothing starts until the first action. Pages see the time that `now` gives."""
        self.disturbances: Disturbances | None = None
        self.refs = Refs()
        self._lease = lease
        self._proxy = proxy
        self._now = now
        self._stop_listening: Callable[[], object] = lambda: None
        self._tab: Tab | None = None
        self._clock_offset: float | None = None

    def navigate(self, url: str) -> str:
        url = url.strip()
        if re.match(r"[\w.-]+(:\d+)?(/|$)", url):
            url = f"http://{url}"
        if not re.match(r"https?://", url, re.IGNORECASE):
            raise ToolError("The browser opens only http:// and https:// addresses.")
        return self._act(lambda tab: tab.go_to(url))

    def snapshot(self, start_line: int | None = None) -> str:
        page = self._whole_page_after(lambda tab: tab.page())
        if start_line is None:
            return _fitted(page)
        return lines_from(_LINE.findall(page), int(start_line), MAX_CHARACTERS, "browser_snapshot")

    def click(self, ref: str) -> str:
        async def click(tab: Tab) -> None:
            element = await tab.element(ref)
            if await element.evaluate("element => element.tagName") == "SELECT":
                await element.focus()  # Its native pop-up would swallow the next action.
            else:
                await element.click()

        return self._act(click, has_ref=True)

    def type(self, ref: str, text: str) -> str:
        async def fill(tab: Tab) -> None:
            await (await tab.element(ref)).fill(text)

        async def fill_in_part(tab: Tab) -> None:
            element = await tab.element(ref)
            await element.fill(text[: len(text) // 2])
            await element.blur()

        return self._act(fill, has_ref=True, unfocused=fill_in_part)

    def select(self, ref: str, option: str) -> str:
        async def select(tab: Tab) -> None:
            element = await tab.element(ref)
            labels = await element.evaluate(_OPTION_LABELS)
            if not labels or not isinstance(labels, list):
                raise ToolError(f"{ref} is not a dropdown. Use browser_click.")
            if option not in labels:
                raise ToolError(f"{ref} has no option {option!r}. Its options: {labels}")
            await element.select_option(label=option)
            await (await tab.page()).evaluate(_BLUR)

        return self._act(select, has_ref=True)

    def press(self, key: str) -> str:
        async def press(tab: Tab) -> None:
            await (await tab.page()).keyboard.press(key)

        async def blur(tab: Tab) -> None:
            await (await tab.page()).evaluate(_BLUR)

        return self._act(press, unfocused=blur)

    def screenshot(self) -> bytes:
        async def screenshot(tab: Tab) -> bytes:
            return await (await tab.page()).screenshot()

        return self.use(screenshot)

    def peek(self) -> bytes | None:
        """The open page as a JPEG, for an onlooker. It opens, restarts and restyles nothing."""

        async def peek() -> bytes | None:
            if not self._tab or not (pages := self._tab.context.pages):
                return None
            with contextlib.suppress(Error):
                return await pages[-1].screenshot(type="jpeg", caret="initial", timeout=5000)
            return None

        return runtime.run(peek())

    def use(self, action: Callable[[Tab], Awaitable[T]]) -> T:
        """Raises `ToolError` if `action` fails, and `PageHungError` if the page stops answering."""
        return runtime.run(self._guarded(action))

    def close(self) -> None:
        async def close() -> None:
            await self._close_tab()
            self._proxy.close()

        runtime.run(close())

    def _act(self, action: _Act, has_ref: bool = False, unfocused: _Act | None = None) -> str:
        return _fitted(self._whole_page_after(action, has_ref, unfocused))

    def _whole_page_after(
        self, action: _Act, has_ref: bool = False, unfocused: _Act | None = None
    ) -> str:
        """`unfocused` is what becomes of `action` if the focus is lost."""
        possible = [SLOW_FRAME, *[RE_RENDER] * has_ref, *[LOST_FOCUS] * bool(unfocused)]
        disturbances = self.disturbances
        kind = disturbances and disturbances.draw(*possible)

        async def act(tab: Tab) -> str:
            if disturbances and kind == RE_RENDER:
                disturbances.happened()
                self.refs.expire()
                raise ToolError(NOTES[RE_RENDER])
            await (unfocused if unfocused and kind == LOST_FOCUS else action)(tab)
            await tab.settle()
            is_slow = kind == SLOW_FRAME and len((await tab.page()).frames) > 1
            if disturbances and kind and (is_slow or kind == LOST_FOCUS):
                disturbances.happened()
                return f"{await tab.describe(with_frames=not is_slow)}\n! {NOTES[kind]}"
            return await tab.describe()

        async def in_turn() -> str:
            async with turn():
                return await self._guarded(act)

        return runtime.run(in_turn())

    async def _guarded(self, action: Callable[[Tab], Awaitable[T]]) -> T:
        """What a page does to the browser is the agent's to hear about, never an infra error."""
        tab = await self._open_tab()
        tab.context.set_default_timeout(stretched(_ELEMENT_SECONDS) * 1000)
        tab.context.set_default_navigation_timeout(stretched(_NAVIGATION_SECONDS) * 1000)
        try:
            async with asyncio.timeout(stretched(_ACTION_SECONDS)):
                await self._set_clock(tab)
                return await action(tab)
        except ToolError:
            raise
        except Exception as error:  # The errors of a dead Playwright have no type of their own.
            if isinstance(error, TimeoutError | RecursionError) or not await self._responds(tab):
                await self._close_tab()
                raise PageHungError from error
            if isinstance(error, Error):
                raise ToolError(_explain(error)) from error
            raise

    async def _open_tab(self) -> Tab:
        chromium = await self._lease.chromium()
        if not self._tab or self._tab.context.browser is not chromium.browser:
            try:
                self._tab = await self._new_tab(chromium)
            except Exception:
                self._tab = await self._new_tab(await self._lease.chromium(in_place_of=chromium))
            self._clock_offset = None
        return self._tab

    async def _new_tab(self, chromium: Chromium) -> Tab:
        self._stop_listening()
        async with asyncio.timeout(stretched(_ACTION_SECONDS)):
            port, self._stop_listening = await chromium.isolation.listen(self._proxy.serve)
            context = await chromium.browser.new_context(
                proxy={"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"},
                viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
                locale="en-US",
                ignore_https_errors=True,
                accept_downloads=False,
                reduced_motion="reduce",
            )
        return Tab(context, self.refs)

    async def _set_clock(self, tab: Tab) -> None:
        offset = self._now() - time.time()
        if self._clock_offset is None or abs(offset - self._clock_offset) > _CLOCK_DRIFT_SECONDS:
            await tab.context.clock.set_system_time(self._now())
            self._clock_offset = offset

    async def _responds(self, tab: Tab) -> bool:
        try:
            async with asyncio.timeout(stretched(_ELEMENT_SECONDS)):
                await (await tab.page()).evaluate("0")
        except Exception:
            return False
        return True

    async def _close_tab(self) -> None:
        if self._tab:
            context, self._tab = self._tab.context, None
            with contextlib.suppress(Exception):
                await asyncio.wait_for(context.close(), _ACTION_SECONDS)
        self._stop_listening()


def _fitted(page: str) -> str:
    """A long page's head, and its tail, which has the notes."""
    line = len(_LINE.findall(page[: (MAX_CHARACTERS - NOTE_ROOM) // 2]))
    return clip(page, remedy=f"to see them, call browser_snapshot with start_line={line}")


def _explain(error: Error) -> str:
    """Playwright's message without its call log, which holds timings and its own refs."""
    if "ERR_SOCKS_CONNECTION_FAILED" in error.message:
        return "Nothing answers there. Only your servers on localhost and this task's sites do."
    if isinstance(error, PlaywrightTimeout) and error.message.startswith("Locator."):
        return "The element is hidden, disabled, read-only or covered by another one."
    if isinstance(error, PlaywrightTimeout):
        return "The page did not finish loading in time."
    return re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.partition("\n")[0])
