import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gerund.errors import GerundError
from gerund.verbs import download
from gerund.verbs.dataset import read_verbs
from gerund.verbs.schema import ATTRIBUTES

ZEROS = ",0" * 24
HEADER = "verb,template," + ",".join(attribute.column for attribute in ATTRIBUTES)
FILES = {
    "attributes.csv": f"{HEADER}\nput,put{ZEROS}\nput,put up{ZEROS}\nhop,hop{ZEROS}\n",
    "attributes_split.csv": "verb,train,test,val\nput,True,False,False\nhop,FALSE,TRUE,FALSE\n",
    "verb_definitions.csv": "template,POS,defn\nput,verb-transitive,To place\n",
}


def write(folder, files=FILES):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


def test_a_particle_shares_its_verbs_split_and_falls_back_on_its_definitions(tmp_path):
    verbs = read_verbs(write(tmp_path))
    assert verbs.split("train").templates == ("put", "put up")
    assert [[one.text for one in each] for each in verbs.definitions] == [["To place"]] * 2 + [[]]
    assert verbs.without({"put"}).templates == ("hop",)


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("attributes.csv", f"hop,hop on,2{ZEROS[2:]}", 'line 5: intrans is "2".*0 to 1'),
        ("attributes.csv", "hop,hop on,1", 'line 5: trans_pers is ""'),
        ("attributes.csv", f"hop,hop{ZEROS}", "listed twice"),
        ("attributes.csv", f"hop,put on{ZEROS}", "must start with its verb"),
        ("attributes.csv", f"jog,jog{ZEROS}", "not in attributes_split.csv"),
        ("attributes_split.csv", "jog,True,True,False", "line 4: one of train"),
        ("attributes_split.csv", "hop,True,False,False", "in two splits"),
    ],
)
def test_a_malformed_table_is_refused_with_its_line(tmp_path, file, line, message):
    with pytest.raises(GerundError, match=message):
        read_verbs(write(tmp_path, FILES | {file: FILES[file] + line}))


def test_the_published_split_is_by_verb_and_has_the_papers_sizes(shared_data):
    verbs = read_verbs(shared_data / "verbs" / "attributes")
    parts = [verbs.split(name) for name in ("train", "val", "test")]
    assert [len(part) for part in parts] == [1313, 81, 316]
    assert sum(len(set(part.lemmas)) for part in parts) == len(set(verbs.lemmas))
    assert sum(not each for each in verbs.definitions) == 1


def test_the_pinned_checksums_are_those_of_the_published_files(shared_data):
    for name, files in download.CHECKSUMS.items():
        for file, checksum in files.items():
            content = (shared_data / "verbs" / name / file).read_bytes()
            assert hashlib.sha256(content).hexdigest() == checksum


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A local server laid out as the authors' repository, and the folder that it serves."""
    served = tmp_path / "served" / download.COMMITS["attributes"] / "data" / "VerbsWithAttributes"
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "REPOSITORY", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(download.CHECKSUMS, "attributes", sums)
        monkeypatch.setenv("GERUND_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield write(served)
        server.shutdown()


def test_the_tables_are_downloaded_once_and_again_only_if_damaged(repository):
    folder = download.verb_folder(None)
    (folder / "attributes.csv").write_text("damaged")
    (repository / "attributes_split.csv").unlink()
    assert read_verbs(download.verb_folder(None)).templates == ("put", "put up", "hop")


def test_a_changed_download_is_refused_and_not_kept(repository, tmp_path):
    (repository / "attributes.csv").write_text("<html>Sign in to this network</html>")
    with pytest.raises(GerundError, match="did not arrive as published"):
        download.verb_folder(None)
    assert not list(tmp_path.glob("cache/**/*.csv"))


def test_a_failed_download_says_how_to_supply_the_file(repository):
    (repository / "attributes.csv").unlink()
    with pytest.raises(GerundError, match=r"404.*--data"):
        download.verb_folder(None)


def test_a_users_own_data_comes_first_and_a_mistyped_folder_is_an_error(repository, tmp_path):
    own = write(tmp_path / "data" / "verbs" / "attributes")
    assert download.verb_folder(tmp_path / "data") == own
    with pytest.raises(GerundError, match="not a folder"):
        download.verb_folder(tmp_path / "dta")
