"""Encoding in processes forked from one that has already encoded."""

import subprocess
import sys

from conftest import EXAMPLES

FORKING = """
import multiprocessing, sys, uuid, gerund

def answer(name):
    [result] = gerund.tag(f"{sys.argv[1]}/{name}.jpg", ["taking a photo", uuid.uuid4().hex])
    return result.actions[0].name

answer("cat")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(answer, ["photographer"]))
print(answer("astronaut") and "the parent goes on")
"""


def test_a_forked_child_encodes_new_photos_and_phrases():
    done = subprocess.run(
        [sys.executable, "-c", FORKING, EXAMPLES], capture_output=True, text=True, timeout=300
    )
    assert done.stdout == "['taking a photo']\nthe parent goes on\n", done.stderr
