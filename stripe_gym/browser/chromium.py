"""The one Chromium that a process's episodes share, for as long as any env holds a lease."""

import asyncio
import functools
import hashlib
import os
import shlex
import sysconfig
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from stripe_gym import runtime
from stripe_gym.cache import built_once, cache_dir
from stripe_gym.errors import SetupError
from stripe_gym.sandbox.bubblewrap import bubblewrap

_FLAGS = [
    # Each of these closes a way past the episode's proxy.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
]
_LIBRARIES = f"/lib/{sysconfig.get_config_var('MULTIARCH')}"
_VISIBLE = (
    *(_LIBRARIES, f"/usr{_LIBRARIES}", "/lib64", "/lib/ld-linux-aarch64.so.1", "/etc/ld.so.cache"),
    *("/etc/fonts", "/usr/share/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig"),
    "/sys/devices/system/cpu",
)


def executable() -> Path:
    """`STRIPE_GYM_CHROMIUM`, Debian's headless shell, or Playwright's in our cache."""
    if chosen := os.environ.get("STRIPE_GYM_CHROMIUM"):
        candidates = [Path(chosen)]
    else:
        downloaded = cache_dir().glob("browsers/chromium_headless_shell-*/*/*headless?shell")
        candidates = [Path("/usr/lib/chromium/chromium-headless-shell"), *sorted(downloaded)[::-1]]
    for candidate in candidates:
        if candidate.is_file():
            return candidate.resolve()
    raise SetupError(f"The browser needs Chromium: no {candidates[0]}. Run `stripe-gym doctor`.")


def _launcher() -> Path:
    """A script that starts Chromium where it sees no host file but its libraries and fonts."""
    chromium = executable()
    command = [*bubblewrap(), "--unshare-all", "--share-net", "--proc", "/proc", "--dev", "/dev"]
    command += ["--tmpfs", "/tmp", "--setenv", "HOME", "/tmp"]
    for path in (*_VISIBLE, str(chromium.parent)):
        command += ["--ro-bind-try", path, path]
    script = f'#!/bin/sh\nexec {shlex.join([*command, str(chromium)])} "$@"\n'

    def write(folder: Path) -> None:
        (folder / "launch").write_text(script)
        (folder / "launch").chmod(0o755)

    digest = hashlib.sha256(script.encode()).hexdigest()[:16]
    return built_once(f"chromium-{digest}", write) / "launch"


class _Shared:
    def __init__(self) -> None:
        self._leases: set[ChromiumLease] = set()
        self._changing = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    def hold(self, lease: "ChromiumLease") -> None:
        self._leases.add(lease)

    async def acquire(self, lease: "ChromiumLease") -> Browser:
        async with self._changing:
            self._leases.add(lease)
            self._playwright = self._playwright or await async_playwright().start()
            if not (self._browser and self._browser.is_connected()):
                try:
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=_launcher(),
                        args=_FLAGS,
                        env={"TZ": "UTC"},
                        chromium_sandbox=True,
                        handle_sigint=False,
                    )
                except Error as error:
                    raise SetupError(f"Chromium did not start: {error.message}") from error
            return self._browser

    async def release(self, lease: "ChromiumLease") -> None:
        async with self._changing:
            self._leases.discard(lease)
            if self._playwright and not self._leases:
                if self._browser:
                    await self._browser.close()
                await self._playwright.stop()
                self._playwright = self._browser = None


@functools.cache
def _shared(pid: int) -> _Shared:
    """By process id, because Playwright does not survive a fork."""
    return _Shared()


class ChromiumLease:
    """Starts Chromium on first use, and keeps it running across episodes until released."""

    async def browser(self) -> Browser:
        return await _shared(os.getpid()).acquire(self)

    def hold(self) -> None:
        """Keeps a Chromium that another lease starts, such as a grader's, without starting one."""
        runtime.call(lambda: _shared(os.getpid()).hold(self))

    def release(self) -> None:
        async def released() -> None:
            await _shared(os.getpid()).release(self)

        runtime.run(released())
