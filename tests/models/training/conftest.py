"""These need the extra `train`, and run in an environment of their own: docs/development.md."""

import json
import zipfile

import pytest

from tests.client.commands import as_json, ok
from tests.models.training.easy_tasks import write_download

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """As a folder, so that not every test asks the hub."""
    from transformers import AutoModel, AutoTokenizer

    folder = tmp_path_factory.mktemp("models") / "tiny"
    for part in (AutoModel, AutoTokenizer):
        part.from_pretrained(TINY).save_pretrained(folder)
    return folder


class Easy:
    def __init__(self, folder, model):
        self.folder, self.model = write_download(folder), model
        self.spec, self.data, self.output = (folder / n for n in ("easy.toml", "data", "out.zip"))

    def command(self, *options, tasks=(), epochs=4):
        """A later option wins over these."""
        usual = "--model", self.model, "--output", self.output, "--epochs", epochs
        small = "--batch-size", 8, "--max-length", 32, "--learning-rate", 5e-4
        return (
            "train",
            self.spec,
            self.data,
            *usual,
            *small,
            *(f"--task={t}" for t in tasks),
            *options,
        )

    def train(self, *options, **more):
        return ok(*self.command(*options, **more))

    def scores(self):
        found = as_json("score", self.spec, self.output, "--labels", self.folder / "gold")
        return {task: each["score"]["value"] for task, each in found["tasks"].items()}

    @property
    def record(self):
        return json.loads(zipfile.ZipFile(self.output).comment)["goldboard_train"]

    def predictions(self, task):
        return zipfile.ZipFile(self.output).read(f"{task}.tsv")


@pytest.fixture
def easy(tmp_path, model):
    return Easy(tmp_path, model)
