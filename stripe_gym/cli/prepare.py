"""Fills a cache folder that can be moved to nodes with no internet and no sudo."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from stripe_gym.cli import options
from stripe_gym.cli.output import console, printable, refusing_bad_input
from stripe_gym.host.cache import cache_dir


def prepare(
    cache: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder to fill; the usual cache by default."),
    ] = None,
    sandbox: options.Sandbox = None,
    env: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Build only this env's own packages; all envs' by default."
        ),
    ] = None,
) -> None:
    """Build all that episodes need, once, in a folder that can be copied to other machines."""
    from stripe_gym import docs
    from stripe_gym.browser.isolation import executable
    from stripe_gym.registry import env_ids, task_of
    from stripe_gym.sandbox import backends, declared, portable, toolchain
    from stripe_gym.task import load_task
    from stripe_gym.task.protocol import all_packages

    with refusing_bad_input():
        wants_docker = backends.checked(sandbox or "auto") == "docker"
        chosen = env_ids() if not env or "all" in env else env
        tasks = [load_task(task_of(env_id)) for env_id in chosen]
        sets = dict.fromkeys(each for task in tasks for each in all_packages(task))
    chromium = None if wants_docker else executable()  # It may lie in the usual cache.
    if cache:
        os.environ["STRIPE_GYM_CACHE"] = str(cache)
    os.umask(0o022)  # The nodes may run as another user.
    docs.prepare()
    if chromium:
        root = toolchain.root_file_system()
        for packages in sets:
            declared.folder_for(packages, root)
        portable.copy_bubblewrap()
        portable.copy_chromium(chromium)
    else:
        from stripe_gym.browser import container
        from stripe_gym.sandbox import docker
        from stripe_gym.sandbox.docker import images

        images.save(docker.image())
        for packages in sets:
            images.save(docker.image(packages))
        images.save(container.image())
    folder = printable(shlex.quote(str(cache_dir())))
    console.print(f"Ready. Copy {folder} to each node, and set STRIPE_GYM_CACHE to it there.")
