"""CPU time of the corrections store, and of recognising corrected pictures while indexing.

Usage: python benchmarks/corrections.py FOLDER_OF_PHOTOS
"""

import os
import sys
import tempfile
import time
from itertools import islice

from gerund.encoders.loading import load_encoder
from gerund.library.corrections import Corrections
from gerund.library.following import following
from gerund.library.store import FileRecord, Library, current_stamp
from gerund.media.files import content_digest, find_media
from gerund.model.annotations import Annotation

LABELS, PHOTOS = 100_000, 2000


def report(job, work):
    start = time.process_time()
    work()
    print(f"{job}: {time.process_time() - start:.3f} s")


def record_of(path):
    with open(path, "rb") as file:
        return FileRecord(path, current_stamp(path), content_digest(file), "photo", 0)


def main(folder):
    paths = [found.path for found in find_media([os.path.abspath(folder)]) if found.kind]
    files = list(map(record_of, islice(paths, PHOTOS)))
    library, store, among = Library(), Corrections(), frozenset({"reading", "cooking"})

    encoder = load_encoder()

    def follow(case):
        library.keep(library.encoder_id(encoder), files)
        batches = [[] for _ in files[::8]]
        report(
            f"Follow {len(files):,} new files, {case}",
            lambda: [*following(library, encoder, store, batches)],
        )

    def correct(contents):
        store.record(Annotation(action="reading", content=x, among=among) for x in contents)

    follow("no corrections")
    some = files[::2]
    report(f"Record and identify {len(some):,}", lambda: correct(x.digest for x in some))
    follow("half corrected")
    digests = [os.urandom(16) for _ in range(LABELS)]
    report(f"Record {LABELS:,} without files", lambda: correct(digests))
    report("Read them", store.read)
    report("Record one more", lambda: correct(digests[:1]))
    follow(f"{LABELS:,} corrections without files")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GERUND_HOME"] = home
        main(sys.argv[1])
