"""A made-up task of each form. In each, one word decides, and only the right reading finds it."""

import random

from tests.support.files import json_lines, write

GOOD, BAD = ["wonderful", "great", "lovely"], ["terrible", "awful", "boring"]
CITIES, PEOPLE = ["Paris", "London", "Berlin", "Kuala Lumpur"], ["John", "Mary", "Zbigniew"]
FILLERS = ["the", "old", "house", "was", "on", "a", "long", "road", "naïve"]
SIZES = {"train": 160, "dev": 24, "test": 40}

SOURCE = """
slug = "easy"
title = "Easy"
overall = false

[[tasks]]
name = "sentence"
kind = "classification"
classes = ["bad", "good"]
metrics = ["accuracy"]
text_columns = ["text"]

[[tasks]]
name = "probe"
kind = "classification"
classes = ["good", "bad"]
metrics = ["accuracy"]
text_columns = ["text"]
diagnostic = true
trained_on = "sentence"

[[tasks]]
name = "pair"
kind = "classification"
classes = ["bad", "good"]
metrics = ["accuracy"]
text_columns = ["other", "text"]

[[tasks]]
name = "number"
kind = "regression"
range = [1000, 2000]
metrics = ["mae"]
text_columns = ["text"]

[[tasks]]
name = "choice"
kind = "classification"
classes = ["0", "1"]
metrics = ["accuracy"]
text_columns = ["other"]
context_columns = ["question"]
candidate_columns = ["first", "second"]

[[tasks]]
name = "characters"
kind = "classification"
classes = ["bad", "good"]
metrics = ["accuracy"]
text_columns = ["other", "text"]
marked_spans = [{ text = "text", start = "from", end = "to" }]

[[tasks]]
name = "words"
kind = "classification"
classes = ["bad", "good"]
metrics = ["accuracy"]
text_columns = ["text"]
marked_spans = [
    { text = "text", word_index = "target.at", words = "target.word" },
    { text = "text", word_index = "target.start", words = "target.first" },
]

[[tasks]]
name = "answers"
kind = "multi_answer"
metrics = ["em"]
text_columns = ["paragraph", "question", "answer"]

[[tasks]]
name = "cloze"
kind = "text"
metrics = ["em"]
text_columns = ["passage", "query"]
candidate_columns = ["entities"]

[[tasks]]
name = "topics"
kind = "multi_label"
classes = ["person", "city"]
metrics = ["em", "auc"]
text_columns = ["text"]

[[tasks]]
name = "open"
kind = "multi_label"
metrics = ["em"]
text_columns = ["text"]

[[tasks]]
name = "odds"
kind = "probability"
classes = ["good", "bad"]
positive = "good"
metrics = ["brier"]
text_columns = ["text"]

[[tasks]]
name = "names"
kind = "sequence"
classes = ["PER", "LOC"]
metrics = ["entity_f1"]
"""


def filler(dice, most=3):
    return " ".join(dice.choices(FILLERS, k=dice.randint(1, most)))


def sentence(dice):
    label = dice.choice(["good", "bad"])
    word = dice.choice(GOOD if label == "good" else BAD)
    return {"other": filler(dice), "text": f"{filler(dice)} {word}", "label": label}


def number(dice):
    row = sentence(dice)
    return row | {"label": 1900 if row["label"] == "good" else 1100}


def choice(dice):
    both, label = [dice.choice(BAD)] * 2, dice.randint(0, 1)
    both[label] = dice.choice(GOOD)
    row = {"other": filler(dice), "question": "which", "label": label}
    return row | dict(zip(("first", "second"), both, strict=True))


def marked(dice):
    """Both kinds of word are there, so that only the mark tells."""
    words = [*filler(dice).split(), *dice.sample([dice.choice(GOOD), dice.choice(BAD)], 2)]
    at = len(words) - dice.randint(1, 2)
    start = sum(len(word) + 1 for word in words[:at])
    return {
        **{"other": filler(dice), "text": " ".join(words)},
        **{"from": start, "to": start + len(words[at])},
        "target": {"at": at, "word": words[at], "start": 0, "first": words[0]},
        "label": "good" if words[at] in GOOD else "bad",
    }


def answer(dice):
    row = sentence(dice)
    texts = {"paragraph": row["other"], "question": "how was it", "answer": row["text"]}
    return texts | {"label": int(row["label"] == "good")}


def cloze(dice):
    city, people = dice.choice(CITIES), dice.sample(PEOPLE, dice.randint(1, 2))
    entities = dice.sample([city, *people, people[0]], len(people) + 2)
    texts = {"passage": " and ".join(entities), "query": "She lives in @placeholder."}
    return texts | {"entities": entities, "label": [city]}


def topics(dice):
    chosen = [each for each in ("person", "city") if dice.random() < 0.6]
    words = [dice.choice(PEOPLE if each == "person" else CITIES) for each in chosen]
    return {"text": " ".join([filler(dice), *words]), "label": chosen}


def tagged(dice, parts):
    """A zero-width space has no token at all, and must shift no later tag."""
    tokens = [("\u200b", "O")] if parts > 3 else []
    for _ in range(parts):
        tokens += [(word, "O") for word in filler(dice, 2).split()]
        names, kind = dice.choice([(PEOPLE, "PER"), (CITIES, "LOC")])
        words = dice.choice(names).split()
        tokens += [(word, f"{'I' if at else 'B'}-{kind}") for at, word in enumerate(words)]
    return tokens


ROW_OF = {
    **dict.fromkeys(["sentence", "probe", "pair", "odds"], sentence),
    **dict.fromkeys(["characters", "words"], marked),
    **dict.fromkeys(["topics", "open"], topics),
    **{"number": number, "choice": choice, "answers": answer, "cloze": cloze},
}


def write_download(folder):
    """`data` has test files without labels, and `gold` has those. No file is in its ids' order."""
    dice, files = random.Random(1), {"easy.toml": SOURCE}
    for split, size in SIZES.items():
        for task, row_of in ROW_OF.items():
            ids = dice.sample(range(size), size)
            rows = [{"id": id_, "question_id": id_ // 2} | row_of(dice) for id_ in ids]
            if split == "test":
                files[f"gold/{task}.jsonl"] = json_lines(*rows)
                rows = [{key: row[key] for key in row if key != "label"} for row in rows]
            files[f"data/{task}/{split}.jsonl"] = json_lines(*rows)
        # The last is longer than the model reads at once.
        sentences = [tagged(dice, 30 if at == size - 1 else 2) for at in range(size)]
        with_tags, bare = (
            "\n".join("".join("\t".join(t[:n]) + "\n" for t in each) for each in sentences)
            for n in (2, 1)
        )
        files[f"data/names/{split}.conll"] = bare if split == "test" else with_tags
    return write(folder, files | {"gold/names.conll": with_tags})
