"""Running a command for its time and peak memory."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread

import psutil

GERUND = [sys.executable, "-m", "gerund"]


@dataclass
class Run:
    seconds: float
    megabytes: float
    lines: list[str]
    arrivals: list[float]
    """When each line of output came, in seconds from the start."""

    @property
    def records(self):
        return [json.loads(line) for line in self.lines]


def run(command, env=None):
    peak, lines, arrivals = [0], [], []
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, text=True, env=env
        )

        def watch():
            while process.returncode is None:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak[0] = max(peak[0], sum(each.memory_info().rss for each in family))
                time.sleep(0.05)

        Thread(target=watch, daemon=True).start()
        for line in process.stdout:
            lines.append(line)
            arrivals.append(time.perf_counter() - start)
        if process.wait():
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return Run(time.perf_counter() - start, peak[0] / 1e6, lines, arrivals)


def hardware():
    from gerund.encoders.openvino.runtime import processor

    return f"{psutil.cpu_count()} cores, {processor()}"
