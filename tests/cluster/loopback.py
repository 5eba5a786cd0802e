"""A Ray cluster of two nodes that talks to nothing beyond loopback."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

# The second keeps Ray from looking for this machine's public address.
PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

# Workers start when a task needs one, and spare ones cost a second each.
FRUGAL = {"RAY_enable_worker_prestart": "0", "RAY_prestart_worker_first_driver": "0"}


@contextmanager
def running() -> Iterator[tuple[str, int]]:
    """The cluster's address, and the id of the process above all of its own.

    It has a token of its own, which this process and its children hold for the time being.
    """
    with tempfile.TemporaryDirectory() as folder:  # a short path, as it holds sockets
        (sessions := Path(folder, "ray")).mkdir()
        own = {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, __file__, sessions]
        with (
            patch.dict(os.environ, own),
            subprocess.Popen(command, env=os.environ | PRIVATE | FRUGAL, **pipes) as process,
        ):
            address = process.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, process.pid


def serve(folder: str) -> None:
    """Print the address, and run until standard input closes."""
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    assert PRIVATE.items() <= os.environ.items()
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "temp_dir": folder}
    node["include_log_monitor"] = False  # It only forwards workers' output, which Gerund declines.
    cluster = Cluster()
    # Even with the dashboard and usage reporting off, a head node's API server asks the clouds'
    # metadata services where it runs, and reports that reporting is off. Nothing here needs it.
    with patch.object(Node, "start_api_server"):
        try:
            cluster.add_node(**node, include_dashboard=False, no_monitor=True)
            cluster.add_node(**node)
            print(cluster.address, flush=True)
            sys.stdin.read()
        finally:
            cluster.shutdown()


if __name__ == "__main__":
    serve(sys.argv[1])
