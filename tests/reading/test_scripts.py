import random

import pandas as pd
import pytest

from screensim import load_review, simulate
from screensim.simulator.features.tokens import character_pairs, tokenise

WORDS = {
    "Chinese": "糖尿病 胰岛素 骨折 肝炎 肿瘤 患者 研究 方法 结果 医院",
    "Japanese": "糖尿病 インスリン こっせつ かんえん 腫瘍 患者 研究 ほうほう けっか 病院",
    "Thai": "เบาหวาน อินซูลิน กระดูก ตับ มะเร็ง ผู้ป่วย วิจัย วิธี ผล แพทย์",
}


@pytest.mark.parametrize("language", WORDS)
def test_the_default_method_ranks_text_without_spaces(language):
    rng, words = random.Random(0), WORDS[language].split()
    labels = [int(row % 10 == 3) for row in range(100)]
    texts = [
        "".join(rng.sample(words[2:], 6) + words[:2] * y + rng.sample(words[2:], 6)) for y in labels
    ]
    review = load_review(pd.DataFrame({"title": texts, "label": labels}))
    assert simulate(review, workers=1).runs["loss"].item() < 0.05


def test_pairs_overlap_and_leave_other_text_alone():
    english = "A trial in Xi’an (西安市), with µg doses and a long English abstract"
    titles, abstracts = character_pairs(["2型糖尿病，RCT研究", "ตับ"], [english, ""])
    assert abstracts == [english, ""]
    words = tokenise(titles, ["", ""]).words
    assert (words[:5], len(words)) == (["型糖", "糖尿", "尿病", "rct", "研究"], 7)
    assert character_pairs(["糖尿病", "Trial"], ["", ""]) == (["糖尿病", "Trial"], ["", ""])


def test_the_chinese_case(shared):
    assert simulate(str(shared / "cases/files/chinese.csv"), workers=1).runs["loss"].item() < 0.02
