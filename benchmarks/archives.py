"""Uploads 500 files to the archive of `nersys serve`, and asks for pages until they are read.

The files are taken in turn from FOLDERs, or else made from the examples. Exits with 1 if a file is lost,
a page fails, or memory grows by more than a quarter from the first third of the work to the last.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import httpx
from serving import NOTICE, REPORT, megabytes, server

FILES_A_REQUEST = 100
ALLOWED_GROWTH = 0.25
PAUSE = 0.5  # seconds between rounds of pages


def files(folders, count):
    """Each as a name, and a function that gives its content."""
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    if paths:
        return [(f"{at}/{path.name}", path.read_bytes) for at, path in enumerate(islice(cycle(paths), count))]
    kinds = islice(cycle([("txt", NOTICE.encode() * 10), ("html", REPORT)]), count)
    return [
        (f"{at}.{kind}", lambda at=at, data=data: data + b"\n%d" % at)
        for at, (kind, data) in enumerate(kinds)
    ]


def upload(url, wanted):
    with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        for start in range(0, len(wanted), FILES_A_REQUEST):
            parts = [("file", (name, read())) for name, read in wanted[start : start + FILES_A_REQUEST]]
            client.post("/api/v1/archive/uploads", files=parts).raise_for_status()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="*")
    parser.add_argument("--files", type=int, default=500)
    options = parser.parse_args()
    wanted, durations, memory = files(options.folders, options.files), defaultdict(list), []
    with (
        server(record=False) as (url, process),
        httpx.Client(base_url=url, timeout=600, trust_env=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        pages = {
            "The archive's page": lambda: client.get("/archive"),
            "A search of the archive": lambda: client.get("/archive?text=公告"),
            "Extract a notice": lambda: client.post("/api/v1/extract", json={"text": NOTICE}),
        }
        idle, start = megabytes(process), time.monotonic()
        sending = thread.submit(upload, url, wanted)
        while not sending.done() or any(
            it["state"] != "stopped" for it in client.get("/api/v1/archive/uploads").json()
        ):
            for name, ask in pages.items():
                durations[name].append(1000 * ask().raise_for_status().elapsed.total_seconds())
            memory.append(megabytes(process))
            time.sleep(PAUSE)
        sending.result()
        seconds = time.monotonic() - start
        documents, failures = (
            client.get(f"/api/v1/archive/documents?limit=0&failed={failed}").json()["total"]
            for failed in (0, 1)
        )
        workbook = client.get("/api/v1/archive/workbook").raise_for_status()
        after = megabytes(process)

    print("| Meanwhile | Count | Median (ms) | 95% (ms) | Slowest (ms) |\n|---|--:|--:|--:|--:|")
    for name, times in durations.items():
        figures = (len(times), statistics.median(times), sorted(times)[int(0.95 * len(times))], max(times))
        print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")
    third = max(len(memory) // 3, 1)
    first, last = max(memory[:third]), max(memory[-third:])
    print(f"\n{len(wanted)} files gave {documents} documents and {failures} failures in {seconds:.0f} s.")
    print(f"The workbook took {workbook.elapsed.total_seconds():.0f} s.")
    print(f"Server and workers: {idle:.0f} MB idle, at most {first:.0f} MB in the first third,")
    print(f"{max(memory):.0f} MB overall and {last:.0f} MB in the last third; {after:.0f} MB afterwards.")
    sys.exit(documents + failures < len(wanted) or last > first * (1 + ALLOWED_GROWTH))


if __name__ == "__main__":
    main()
