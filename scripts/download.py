"""Download the public traces, measurements and benchmarks: ``make data``.

Each line of public-data.csv pins one file by repository, commit and SHA-256. The files belong to
other people and are not part of this project; the book's page on formats credits them.
"""

import argparse
import csv
import sys
from pathlib import Path
from urllib.parse import quote

import pooch

REGISTRY = Path(__file__).with_name("public-data.csv")
HOST = "https://raw.githubusercontent.com"


def download(folder: Path, host: str, registry: Path = REGISTRY) -> list[str]:
    """Fetch every file that is missing or altered, and return a message for each failure."""
    with registry.open(newline="") as file:
        rows = list(csv.DictReader(file))
    failures = []
    for row in rows:
        url = "/".join([host, row["repository"], row["commit"], quote(row["path"])])
        target = folder / row["file"]
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.retrieve(url, f"sha256:{row['sha256']}", target.name, target.parent)
        except (OSError, ValueError) as error:
            failures.append(f"{row['file']}: {error}")
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("_build/public-data"))
    parser.add_argument("--host", default=HOST, help="a mirror (default: %(default)s)")
    arguments = parser.parse_args()
    sys.exit("\n".join(download(arguments.folder, arguments.host)) or 0)
