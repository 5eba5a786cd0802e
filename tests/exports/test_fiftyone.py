"""FiftyOne itself loads the export. It lives in a Python of its own, as it pins many packages."""

import json
import os
import subprocess

from conftest import need
from exports.samples import picture, study, two_people

from gerund.api.exporting import export_results

LOAD = """
import json, sys
import fiftyone as fo
from fiftyone.utils.cvat import load_cvat_video_annotations

out = sys.argv[1]
photos, videos = (
    fo.Dataset.from_dir(f"{out}/fiftyone/{name}", fo.types.FiftyOneDataset, name=name)
    for name in ("photos", "videos")
)
ada = videos.filter_labels("segments", fo.ViewField("person") == "Ada")
frame = videos.first().frames[16].people.detections
found = {
    "action": photos.values("action.label"),
    "groups": photos.first().groups.classifications[0].group,
    "people": photos.count_values("people.detections.label"),
    "box": photos.first().people.detections[0].bounding_box,
    "ada": ada.values("segments.detections.support"),
    "frame": [[x.person, x.group, x.label, x.bounding_box[0]] for x in frame],
    "cvat": [x.label for x in load_cvat_video_annotations(f"{out}/cvat/videos/c.xml")[2]],
}
print(json.dumps(found))
"""


def test_fiftyone_loads_people_groups_and_timelines(tmp_path):
    python = os.environ.get("FIFTYONE_PYTHON")
    need(python, "needs FIFTYONE_PYTHON, a Python that has fiftyone and its MongoDB")
    results = [
        two_people(tmp_path / "a.jpg"),
        picture(tmp_path / "b.jpg"),
        study(tmp_path / "c.mp4"),
    ]
    for kind in ("fiftyone", "cvat"):
        export_results(results, kind, tmp_path / kind)
    own = {"FIFTYONE_DO_NOT_TRACK": "true", "FIFTYONE_DATABASE_DIR": str(tmp_path / "database")}
    done = subprocess.run(
        [python, "-I", "-c", LOAD, tmp_path],
        env=os.environ | own | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1], parse_float=lambda x: round(float(x), 6))
    assert found == {
        "action": ["standing", "cooking"],
        "groups": "posture",
        "people": {"sitting": 1, "reading": 1, "none of these": 1},
        "box": [0.1, 0.2, 0.3, 0.7],
        "ada": [[[11, 20]]],
        "frame": [
            ["1", "posture", "sitting", 0.3],
            ["1", "activity", "reading", 0.3],
            ["Ada", "posture", "standing", 0.6],
        ],
        "cvat": ["standing", "sitting", "reading", "standing"],
    }
