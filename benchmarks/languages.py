"""Top-1 and the share of nulls on HAR15's test photos, with its names in other languages.

python benchmarks/languages.py --data DIR

A model wrote the translations. The product has seen none of them, and no Swedish at all.
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from gerund.answering.deciding import STRICTNESS
from gerund.encoders.loading import load_encoder
from gerund.readers.actions import to_actions
from gerund.recognizers.zero_shot import names as reading
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import data_folder, load

LISTS = {
    "German": "telefonieren, klatschen, Rad fahren, tanzen, trinken, essen, kämpfen, umarmen, "
    "lachen, Musik hören, rennen, sitzen, schlafen, SMS schreiben, am Laptop arbeiten",
    "Spanish": "hablar por teléfono, aplaudir, montar en bicicleta, bailar, beber, comer, pelear, "
    "abrazar, reír, escuchar música, correr, estar sentado, dormir, escribir mensajes, "
    "usar un portátil",
    "Chinese": "打电话, 鼓掌, 骑自行车, 跳舞, 喝水, 吃东西, 打架, 拥抱, 大笑, 听音乐, 跑步, "
    "坐着, 睡觉, 发短信, 使用笔记本电脑",
    "Russian": "говорить по телефону, хлопать в ладоши, езда на велосипеде, танцевать, пить, "
    "есть еду, драться, обниматься, смеяться, слушать музыку, бегать, сидеть, спать, "
    "писать смс, работать за ноутбуком",
    "Swedish": "prata i telefon, klappa händerna, cykla, dansa, dricka, äta, slåss, kramas, "
    "skratta, lyssna på musik, springa, sitta, sova, skriva sms, använda laptop",
}


def main():
    test, encoder = load(data_folder(__doc__), "har15", "test"), load_encoder()
    bank = phrase_bank(encoder.space)
    unmoved = replace(bank, foreign=0 * bank.foreign)
    print("| Names | Top-1 | Null | Top-1, unmoved | Null, unmoved |\n" + "|---" * 5 + "|")
    for language, names in ({"English": test.actions} | LISTS).items():
        cells = []
        for each in (bank, unmoved):
            with patch.object(reading, "phrase_bank", return_value=each):
                scores = reading.read_names(to_actions(names), encoder).logits(test.photos).scores()
            right = scores.probabilities.argmax(axis=1) == test.labels
            cells += [f"{100 * right.mean():.1f}", f"{(scores.fits < STRICTNESS).mean():.0%}"]
        print(f"| {language} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
