"""Spreads a list of archives over a Dask cluster, and appends a line of JSON for each to a file.

Every worker needs vyred, and must find the archives under the listed paths. Run it again to resume.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from distributed import Client, as_completed


def scan_batch(paths: list[str], command: list[str]) -> str:
    """Runs on a worker. vyred reports a bad archive in its line, so only a missing line calls for another try."""
    done = subprocess.run(
        [*command, "--format", "jsonl", "--files-from", "-"],
        input="".join(path + "\0" for path in paths),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.stdout.count("\n") != len(paths):
        raise RuntimeError(f"vyred ended with status {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def recover(results: Path) -> dict[str, int]:
    """Returns the status of each input that has a line, and drops a last line that was cut short."""
    statuses: dict[str, int] = {}
    results.touch()
    with results.open("r+b") as file:
        whole = 0
        for line in file:
            if line.endswith(b"\n"):
                result = json.loads(line)
                statuses[result["input"]] = result["status"]
                whole += len(line)
        file.truncate(whole)
    return statuses


def scan_all(client: Client, paths: list[str], results: Path, command: list[str], batch_size: int) -> Iterator[int]:
    """Scans the paths that have no line yet. After each batch it yields how many lines it has added."""
    known = recover(results)
    waiting = [path for path in dict.fromkeys(paths) if path not in known]
    running = as_completed()
    batches: dict[object, list[str]] = {}

    def submit(batch: list[str]) -> None:
        # Dask itself runs a task again if its worker is lost. The retries are for a vyred that dies.
        future = client.submit(scan_batch, batch, command, retries=2, pure=False)
        batches[future.key] = batch
        running.add(future)

    for start in range(0, len(waiting), batch_size):
        submit(waiting[start : start + batch_size])
    added = 0
    with results.open("a", encoding="utf-8") as file:
        for future in running:
            batch = batches.pop(future.key)
            try:
                file.write(future.result())
            except Exception as error:
                if len(batch) == 1:
                    print(f"{batch[0]!r} was not scanned: {error!r}", file=sys.stderr)
                else:
                    # One input must not cost the others of its batch.
                    for path in batch:
                        submit([path])
            else:
                file.flush()
                added += len(batch)
                yield added


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="a file with the path of an archive on each line")
    parser.add_argument("results", type=Path, help="the file of results, which is added to")
    parser.add_argument("--scheduler", help="the address of a scheduler; by default a local cluster is started")
    parser.add_argument("--vyred", default="vyred", help="the program, as the workers find it")
    parser.add_argument("--batch-size", type=int, default=25, help="how many archives one task scans")
    options = parser.parse_args()

    paths = [line for line in options.list.read_text(encoding="utf-8").split("\n") if line]
    # vyred uses every core by itself.
    with Client(options.scheduler) if options.scheduler else Client(n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        for added in scan_all(client, paths, options.results, [options.vyred, "scan", "--no-index"], options.batch_size):
            print(f"scanned {added}", file=sys.stderr)
    statuses = recover(options.results)
    return max((statuses.get(path, 2) for path in paths), default=0)


if __name__ == "__main__":
    sys.exit(main())
