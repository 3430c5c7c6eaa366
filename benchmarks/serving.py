"""Keeps `nersys serve` busy with several clients on loopback: errors, latencies and memory.

Exits with 1 if a request fails, or if memory grows by more than 5% after the warm-up.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "filings"
NOTICE = (EXAMPLES / "notice.txt").read_text("utf-8")
REPORT = (EXAMPLES / "report.html").read_bytes()
LONG_TEXT = (NOTICE * 100)[:20_000]
WARM_UP = 10  # seconds
ALLOWED_GROWTH = 0.05


def requests(client, serial):
    """Each kind of request with its weight. No text is sent twice."""

    def extract(text):
        return lambda: client.post("/api/v1/extract", json={"text": f"{text}\n{serial}"})

    upload = {"file": ("report.html", REPORT + f"<p>{serial}".encode())}
    return {
        f"Extract a notice of {len(NOTICE):,} characters": (10, extract(NOTICE)),
        f"Extract {len(LONG_TEXT):,} characters": (1, extract(LONG_TEXT)),
        "Extract an uploaded HTML report": (4, lambda: client.post("/api/v1/extract/file", files=upload)),
        "Search the company dictionary (page)": (
            2,
            lambda: client.get("/dictionaries?dictionary=company&text=银行"),
        ),
        "List audit hits": (2, lambda: client.get("/api/v1/audit/hits?label=MONEY&limit=20")),
        "Health check": (1, lambda: client.get("/api/v1/health")),
    }


def keep_busy(url, number, until):
    """The kind, start, duration and error of each request."""
    chance, log = random.Random(number), []
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        while (start := time.monotonic()) < until:
            kinds = requests(client, f"{number} {len(log)}")
            (kind,) = chance.choices(list(kinds), [weight for weight, _ in kinds.values()])
            try:
                kinds[kind][1]().raise_for_status()
                error = None
            except httpx.HTTPError as failure:
                error = repr(failure)
            log.append((kind, start, time.monotonic() - start, error))
    return log


@contextmanager
def server(record):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ner_system", "serve", "--port=0", f"--db=sqlite:///{folder}/n.db"]
        with subprocess.Popen(
            command + ["--record"] * record, stderr=subprocess.PIPE, encoding="utf-8"
        ) as child:
            try:
                words = (word for line in child.stderr for word in line.split())
                url = next((word for word in words if word.startswith("http")), None) or sys.exit(
                    "No server."
                )
                yield url, psutil.Process(child.pid)
            finally:
                child.terminate()
                child.communicate()


def megabytes(process):
    total = 0
    for each in [process, *process.children()]:
        with suppress(psutil.NoSuchProcess):  # a worker that has just ended
            total += each.memory_info().rss
    return total / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--record", action="store_true", help="serve with --record")
    options = parser.parse_args()
    with server(options.record) as (url, process), ThreadPoolExecutor(options.clients) as threads:
        begin = time.monotonic() + WARM_UP
        until = begin + options.seconds
        clients = [threads.submit(keep_busy, url, number, until) for number in range(options.clients)]
        time.sleep(WARM_UP)
        memory = [megabytes(process)]
        while time.monotonic() < until:
            time.sleep(1)
            memory.append(megabytes(process))
        log = [request for client in clients for request in client.result()]

    durations = defaultdict(list)
    for kind, start, duration, _ in log:
        if start >= begin:
            durations[kind].append(1000 * duration)
    print("| Request | Count | Median (ms) | 95% (ms) | Slowest (ms) |\n|---|--:|--:|--:|--:|")
    for kind, times in sorted(durations.items()):
        figures = (len(times), statistics.median(times), sorted(times)[int(0.95 * len(times))], max(times))
        print(f"| {kind} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")
    errors = [error for *_, error in log if error]
    sixth = max(len(memory) // 6, 1)
    first, last = statistics.median(memory[:sixth]), statistics.median(memory[-sixth:])
    rate = sum(map(len, durations.values())) / options.seconds
    print(f"\n{options.clients} clients on {os.cpu_count()} cores: {rate:.0f} requests a second.")
    print(f"Errors: {len(errors)}.")
    print(
        f"Server and workers: {first:.0f} MB at first, {last:.0f} MB at last, {max(memory):.0f} MB at most."
    )
    for error in sorted(set(errors)):
        print(error)
    sys.exit(bool(errors) or last > first * (1 + ALLOWED_GROWTH))


if __name__ == "__main__":
    main()
