# /// script
# dependencies = ["py-rattler==0.30.0"]
# ///
"""Installs conda-forge's Node into FOLDER/prefix. uv runs this, in an environment of its own.

Arguments: FOLDER VERSION PUBLISHED_BEFORE
"""

import asyncio
import os
import sys
from datetime import datetime
from pathlib import Path

import rattler


async def fetch(folder: Path, version: str, published_before: datetime) -> None:
    records = await rattler.solve(
        [os.environ.get("STRIPE_GYM_CONDA_CHANNEL") or "conda-forge"],
        [f"nodejs =={version}"],
        gateway=rattler.Gateway(cache_dir=folder / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
        exclude_newer=published_before,
    )
    await rattler.install(
        records,
        folder / "prefix",
        cache_dir=folder / "packages",
        alternative_target_prefix="/opt/node",
        show_progress=False,
    )


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1]), sys.argv[2], datetime.fromisoformat(sys.argv[3])))
    os._exit(0)  # rattler's threads can abort the interpreter while it shuts down.
