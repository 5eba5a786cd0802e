"""Encoding in processes forked from one that has already encoded."""

import subprocess
import sys

from conftest import EXAMPLES
from PIL import Image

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


def test_a_forked_child_encodes_new_photos_and_phrases(encoder):
    encoder.encode_images([Image.new("RGB", (8, 8))])  # so that the parent's graph is a kept one
    done = subprocess.run(
        [sys.executable, "-c", FORKING, EXAMPLES], capture_output=True, text=True, timeout=300
    )
    assert done.stdout == "['taking a photo']\nthe parent goes on\n", done.stderr
