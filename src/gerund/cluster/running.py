"""Running batches of files through a Ray cluster that the user has started."""

import logging
import math
import os
import socket
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from gerund.cluster.storage import Listed
from gerund.cluster.worker import Worker, to_job
from gerund.errors import GerundError
from gerund.system.threads import batches

MOST_PHOTOS = 256
"""In a batch: enough to hide Ray's cost for each task, and few enough to do again."""
MOST_CLIPS, CLIP_BYTES = 16, 10_000_000
"""The same for small videos, one of which has too few frames to keep a machine busy."""
TRIES = 4
"""A batch whose worker dies this often is given up: one of its files may be the cause."""

# Ray reads these when it is imported. The last keeps it from finding this machine's address by
# opening a socket towards a public name server; a driver takes its node's address anyway.
_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def require_cluster(address: str) -> None:
    """Stop unless something listens at the address: Ray itself would go on trying for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not (parts.hostname and parts.port):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise GerundError(
            f"'{address}' is not a cluster's address. Give the HOST:PORT that `ray start --head` "
            "printed, or `auto`, and run Gerund on one of the cluster's machines."
        ) from None
    except OSError as error:
        raise GerundError(
            f"No Ray cluster answers at {address}: {error.strerror or error}. "
            "Start one with `ray start --head`, and give the address that it prints."
        ) from error


def encode_on_cluster(address: str, files: Sequence[Listed], worker: Worker) -> Iterator[bytes]:
    """The files' shards as they are ready. A shard may come twice, or never."""
    with _connected(address) as ray:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        # An encoder uses all of its machine's cores, so a task claims as many as a node has.
        cores = min((node["CPU"] for node in nodes if node.get("CPU")), default=1)
        gpus = int(os.environ.get("GERUND_DEVICE", "").startswith("cuda"))
        if gpus and not any(node.get("GPU") for node in nodes):
            raise GerundError("GERUND_DEVICE asks for a GPU, and the cluster has none. Unset it.")
        device = {name: os.environ[name] for name in ["GERUND_DEVICE"] if name in os.environ}
        per_task = cores / max(max(node.get("GPU", 1) for node in nodes) if gpus else 1, 1)

        jobs = [to_job(batch) for batch in _batches(files, len(nodes))]
        dataset = ray.data.from_items(jobs, override_num_blocks=len(jobs))
        context = dataset.context
        context.enable_progress_bars = context.print_on_execution_start = False
        context.max_errored_blocks = -1
        with warnings.catch_warnings():
            # Ray 2.64 is to drop `max_retries`, and names no other way to bound the tries.
            warnings.filterwarnings("ignore", message="`ray_remote_args` is deprecated")
            shards = dataset.map(
                worker.__call__,
                num_cpus=max(int(per_task), 1),
                num_gpus=gpus,
                max_retries=TRIES - 1,
                **({"runtime_env": {"env_vars": device}} if device else {}),
            )
        for block in shards.iter_batches(batch_size=None, batch_format="pyarrow"):
            for row in block.to_pylist():
                if row["fault"]:
                    raise GerundError(
                        f"A worker cannot go on: {row['fault']}. Every machine needs the same "
                        "Gerund and models. What is done so far is kept."
                    )
                yield row["shard"]


def _batches(files: Sequence[Listed], nodes: int) -> list[list[Listed]]:
    """Long videos alone and the largest first, so that none starts last; then clips and photos."""

    def size(file: Listed) -> int:
        return file.stamp.size if file.stamp else 0

    def shared_out(some: list[Listed], most: int) -> Iterator[list[Listed]]:
        return batches(some, min(math.ceil(len(some) / (4 * nodes)), most))

    videos = sorted((file for file in files if file.kind == "video"), key=size, reverse=True)
    return [
        *([video] for video in videos if size(video) > CLIP_BYTES),
        *shared_out([video for video in videos if size(video) <= CLIP_BYTES], MOST_CLIPS),
        *shared_out([file for file in files if file.kind != "video"], MOST_PHOTOS),
    ]


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    before = {name: os.environ.get(name) for name in _PRIVATE}
    os.environ.update(_PRIVATE)
    try:
        import ray.data

        ours = not ray.is_initialized()
        try:
            if ours:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
                logging.getLogger("ray.data").setLevel(logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise GerundError(
                f"Cannot join the Ray cluster at {address}: {str(error).strip()}\n"
                "Run Gerund on one of the cluster's machines, with the same Python and Ray."
            ) from error
        try:
            yield ray
        except ray.exceptions.RayError as error:
            raise GerundError(
                f"The cluster stopped the run: {str(error).strip()} "
                "What is done so far is kept; run again to go on."
            ) from error
        finally:
            if ours:
                ray.shutdown()
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
