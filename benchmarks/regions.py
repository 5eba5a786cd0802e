"""Finding each action in collages of two and of four test photos, with and without crops.

python benchmarks/regions.py --data DIR
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from gerund.answering.deciding import decide
from gerund.answering.regions import find_regions
from gerund.encoders.loading import load_encoder
from gerund.media.photos import open_photo
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, load

COLLAGES = 10
"""For each set and layout."""


def collage(data, photos, columns, rows, random):
    """The picture, and each action's cell. Cells differ in size, so that crops do not fit them."""
    across = [0, random.uniform(0.4, 0.6), 1] if columns == 2 else [0, 1]
    down = [0, random.uniform(0.4, 0.6), 1] if rows == 2 else [0, 1]
    picture, cells = Image.new("RGB", (400 * columns, 300 * rows)), {}
    for place, label in enumerate(random.permutation(len(photos.actions))[: columns * rows]):
        row, column = divmod(place, columns)
        box = (across[column], down[row], across[column + 1], down[row + 1])
        left, top, right, bottom = np.multiply(box, 2 * picture.size).astype(int)
        path = data / photos.paths[random.choice(np.flatnonzero(photos.labels == label))]
        picture.paste(open_photo(path).resize((right - left, bottom - top)), (left, top))
        cells[photos.actions[label].name] = box
    return picture, cells


def inside(box, cell):
    """The share of a box that lies in a cell."""
    shared = np.maximum(np.minimum(box, cell)[2:] - np.maximum(box, cell)[:2], 0)
    return np.prod(shared) / np.prod(np.subtract(box[2:], box[:2]))


def main():
    data, encoder, random = data_folder(__doc__), load_encoder(), np.random.default_rng(0)
    for columns, rows in [(2, 1), (2, 2)]:
        counts, shares = {"--multi": np.zeros(3), "--regions": np.zeros(3)}, []
        for photos in (load(data, name, "test") for name in SETS):
            actions = photos.actions
            scorer = ZeroShotRecognizer(actions).scorer(actions, encoder)
            for _ in range(COLLAGES):
                picture, cells = collage(data, photos, columns, rows, random)
                whole = encoder.encode_images([picture])
                found = find_regions(picture, scorer, actions, encoder, whole[0])
                results = (decide(scorer(whole), actions, multi=True)[0], found)
                for count, result in zip(counts.values(), results, strict=True):
                    count += [len({*result.present} & {*cells}), len(result.present), len(cells)]
                shares += [
                    inside(x.box, cells[x.action]) for x in found.regions if x.action in cells
                ]
        print(f"{columns * rows} photos")
        for mode, (right, said, true) in counts.items():
            print(f"  {mode}: recall {right / true:.2f}, precision {right / said:.2f}")
        placed = np.mean(np.array(shares) >= 0.75)
        print(f"  right actions whose box is 3/4 inside its photo: {placed:.2f}")


if __name__ == "__main__":
    main()
