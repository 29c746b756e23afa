"""check.py VYRED [FOLDER]: runs the example on two local workers, kills one midway, and compares with a plain scan.

It scans the first 500 tarballs of FOLDER, or else makes 500 with harmless findings.
"""

import base64
import io
import json
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster
from scan_tarballs import scan_all

COUNT = 500


def make_tarball(folder: Path, number: int) -> Path:
    texts = {f"package/lib/{i}.js": f"exports.f{i} = (a) => a + {number};\n" * 500 for i in range(20)}
    if number % 7 == 0:
        payload = base64.b64encode(f"console.log({number})".encode()).decode()
        texts["package/index.js"] = f'eval(atob("{payload}"));\n'
    path = folder / f"sample-{number}.tgz"
    with tarfile.open(path, "w:gz") as tarball:
        for name, text in texts.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tarball.addfile(entry, io.BytesIO(text.encode()))
    if number % 100 == 50:
        os.truncate(path, 200)
    return path


def gathered(reports: list[dict[str, Any]], key: str) -> list[str]:
    return sorted(json.dumps(item, sort_keys=True) for report in reports for item in report[key])


def require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit("check.py: " + complaint)


def check(vyred: str, paths: list[str], results: Path) -> None:
    command = [vyred, "scan", "--no-index", "--backend", "cpu", "--all"]
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())
        for added in scan_all(client, paths[:-100], results, command, batch_size=10):
            if added >= COUNT // 2 and len(workers) == 2:
                os.kill(workers.pop(), signal.SIGKILL)
        require(len(workers) == 1, "no worker was killed")

        # As if the client had died while it wrote its last line.
        os.truncate(results, results.stat().st_size - 20)
        resumed = max(scan_all(client, paths, results, command, batch_size=10))
        require(resumed == 101, f"resuming scanned {resumed} tarballs, not the 101 that were left")

    spread = [json.loads(line) for line in results.read_bytes().splitlines()]
    plain = [json.loads(subprocess.run([*command, "--format", "json", *paths], capture_output=True, check=False).stdout)]
    require(sorted(line["input"] for line in spread) == sorted(paths), "not every tarball has exactly one line")
    require(len(plain[0]["findings"]) > 0, "there are no findings to compare")
    for key in ("findings", "omitted", "skipped"):
        require(gathered(spread, key) == gathered(plain, key), f'"{key}" differs from that of a plain scan')
    print(f"{len(paths)} tarballs gave the {len(plain[0]['findings'])} findings and {len(plain[0]['skipped'])} skips of a plain scan")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if len(sys.argv) > 2:
            tarballs = sorted(Path(sys.argv[2]).resolve().glob("*.tgz"))[:COUNT]
        else:
            tarballs = [make_tarball(scratch, number) for number in range(COUNT)]
        require(len(tarballs) == COUNT, f"found {len(tarballs)} tarballs, not {COUNT}")
        check(sys.argv[1], [str(path) for path in tarballs], scratch / "results.jsonl")


if __name__ == "__main__":
    main()
