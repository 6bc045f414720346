"""Fine-tuning as a researcher would write it in a page: `plain_loop MODEL FOLDER EPOCHS RATE`.

It scores the dev rows after each epoch and answers the test rows, as `goldboard train` does.
"""

import csv
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 32
COLUMNS = {
    "SST-2": (["sentence"], "label"),
    "MRPC": (["#1 String", "#2 String"], "Quality"),
    "STS-B": (["sentence1", "sentence2"], "score"),
}


def main(name, folder, epochs, rate):
    texts, label = COLUMNS[folder.name]
    is_number = folder.name == "STS-B"
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=2 - is_number)

    def read(split):
        with (folder / f"{split}.tsv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def batches(rows):
        for own in (rows[start : start + BATCH] for start in range(0, len(rows), BATCH)):
            columns = ([row[column] for row in own] for column in texts)
            cut = {"truncation": True, "max_length": 128}
            yield own, tokenizer(*columns, **cut, padding=True, return_tensors="pt")

    @torch.no_grad()
    def predict(rows):
        model.eval()
        return torch.cat([model(**inputs).logits for _, inputs in batches(rows)])

    train, optimiser = read("train"), torch.optim.AdamW(model.parameters(), rate)
    for _ in range(epochs):
        model.train()
        for rows, inputs in batches([train[at] for at in torch.randperm(len(train))]):
            labels = torch.tensor([(float if is_number else int)(row[label]) for row in rows])
            model(**inputs, labels=labels).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        predict(read("dev"))
    predict(read("test"))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
