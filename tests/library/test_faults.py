"""Kills and full disks during a write, files from the future, and limits under a cap on memory."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES
from safetensors.numpy import save_file

import gerund
from gerund.recognizers.saving import load_recognizer

posix = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's resource limits")

WRITER = """
import os, resource, signal, sys
sys.path.insert(0, {tests!r})
import gerund
from pathlib import Path
from conftest import EXAMPLES, FakeEncoder
from gerund.model.trees import Node
from gerund.readers.trees import write_tree
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.saving import save_recognizer
import numpy as np
out, encoder = Path(sys.argv[1]), FakeEncoder()
tagged = gerund.tag(EXAMPLES, ["red", "blue"], encoder=encoder)
recognizer = ExampleRecognizer.fit(np.eye(12, dtype="f4")[:2], ["red", "blue"], encoder=encoder)
for fault in ("none", "full", "kill"):
    results = tagged[:1] if fault == "none" else tagged  # An unchanged table is not written again.
    if fault == "full":
        before = out.read_bytes()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, resource.RLIM_INFINITY))
    if fault == "kill":  # The limit's signal now ends the process in the middle of its write.
        assert out.read_bytes() == before and list(out.parent.iterdir()) == [out]
        print(before.hex(), flush=True)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        {write}
    except gerund.GerundError as error:
        print(error, flush=True)
"""


@posix
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.gerund", "save_recognizer(recognizer, encoder, out)"),
        ("tree.json", "write_tree(Node('all', (), ()), out)"),
        ("a.csv", "gerund.export(results, 'csv', out, overwrite=True)"),
        ("a.parquet", "gerund.export(results, 'parquet', out, overwrite=True)"),
    ],
)
def test_a_full_disk_or_a_kill_mid_write_leaves_the_old_file_whole(tmp_path, name, write):
    code = WRITER.format(tests=str(Path(__file__).parent.parent), write=write)
    command = [sys.executable, "-B", "-c", code, tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode < 0, done.stderr
    message, before = done.stdout.splitlines()
    assert message.startswith(f"Cannot write {tmp_path / name}")
    assert (tmp_path / name).read_bytes().hex() == before


@pytest.mark.parametrize("header", [{"version": 99}, {"version": 1, "kind": "os"}])
def test_a_recognizer_from_a_newer_version_is_refused(tmp_path, header):
    save_file({"x": np.zeros(1)}, tmp_path / "a.gerund", {"gerund": json.dumps(header)})
    with pytest.raises(gerund.GerundError, match="newer Gerund"):
        load_recognizer(tmp_path / "a.gerund")


def huge(path):
    with path.open("wb") as file:
        file.truncate(5 * 2**30)


def bomb(path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")


def deep(path):
    path.write_text('{"name": "a", "children": [' * 100_000 + "]}" * 100_000)


CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from gerund.cli.main import main
main()
"""


@posix
@pytest.mark.parametrize(
    ("name", "make", "arguments", "cause"),
    [
        ("a.txt", huge, ["tag", EXAMPLES, "--actions-file"], "limit of 64 MB"),
        ("a.json", huge, ["tag", EXAMPLES, "--actions-file"], "limit of 512 MB"),
        ("a.json", deep, ["tag", EXAMPLES, "--actions-file"], "64"),
        ("a.csv", huge, ["eval"], "limit of 1024 MB"),
        ("a.png", bomb, ["tag"], "178 megapixels"),
    ],
)
def test_each_limit_refuses_under_a_cap_on_memory_and_time(tmp_path, name, make, arguments, cause):
    make(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, *arguments, tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert cause in done.stderr.replace(str(tmp_path), "")
    assert "Traceback" not in done.stderr
