# /// script
# dependencies = ["py-rattler==0.30.0"]
# ///
"""Installs conda-forge's packages into FOLDER/prefix. uv runs this, in an environment of its own.

Arguments: FOLDER PLACE_IN_THE_SANDBOX PUBLISHED_BEFORE PIN...
"""

import asyncio
import os
import sys
from datetime import datetime
from pathlib import Path

import rattler


async def fetch(folder: Path, place: str, published_before: datetime, pins: list[str]) -> None:
    records = await rattler.solve(
        [os.environ.get("STRIPE_GYM_CONDA_CHANNEL") or "conda-forge"],
        pins,
        gateway=rattler.Gateway(cache_dir=folder / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
        exclude_newer=published_before,
    )
    await rattler.install(
        records,
        folder / "prefix",
        cache_dir=folder / "packages",
        alternative_target_prefix=place,
        show_progress=False,
    )


if __name__ == "__main__":
    _, folder, place, before, *pins = sys.argv
    asyncio.run(fetch(Path(folder), place, datetime.fromisoformat(before), pins))
    os._exit(0)  # rattler's threads can abort the interpreter while it shuts down.
