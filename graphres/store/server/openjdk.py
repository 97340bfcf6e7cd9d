"""Installs conda-forge's OpenJDK: `python openjdk.py RELEASE PREFIX CLIENT`, where CLIENT is a folder with py-rattler.

It runs as a process of its own, because a notebook already has an event loop, and so that Ctrl-C ends it at once.
"""

import asyncio
import shutil
import sys
from pathlib import Path


async def install(release: str, prefix: Path) -> None:
    import rattler

    downloads = prefix.with_name("conda")
    records = await rattler.solve(
        ["conda-forge"],
        [f"openjdk={release}"],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    sys.tracebacklimit = 0
    sys.path.insert(0, sys.argv[3])
    asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
