"""Run a Ray cluster of two nodes on loopback until standard input closes. Prints its address."""

import os
import sys

# Ray reads these at import. The second keeps it from looking for this machine's public address.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

from ray._private.node import Node
from ray.cluster_utils import Cluster


def main(folder: str) -> None:
    # Even with the dashboard and usage reporting off, a head node's API server asks the clouds'
    # metadata services where it runs, and reports that reporting is off. Nothing here needs it.
    assert hasattr(Node, "start_api_server")
    Node.start_api_server = lambda *_, **__: None

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "temp_dir": folder}
    cluster = Cluster(enable_token_auth=False)
    try:
        cluster.add_node(**node, include_dashboard=False, no_monitor=True)
        cluster.add_node(**node)
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
