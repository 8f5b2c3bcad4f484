"""Links the DuckDB extensions of the installed packages under a home, so that none is downloaded.

Usage: place_extensions.py HOME
"""

import sys
import sysconfig
from pathlib import Path

import duckdb

(platform,) = duckdb.sql("PRAGMA platform").fetchone()
folder = Path(sys.argv[1], ".duckdb/extensions", "v" + duckdb.__version__, platform)
folder.mkdir(parents=True)
for file in Path(sysconfig.get_path("purelib")).glob("duckdb_extension_*/**/*.duckdb_extension"):
    (folder / file.name).symlink_to(file)
