"""One task of any kind, with its labels and predictions as files."""

import pytest

import goldboard
from goldboard.labels.loading import read_labels
from goldboard.spec.file import parse_spec
from tests.reading.cast import read
from tests.support import toy
from tests.support.files import write


class OneTask:
    def __init__(self, folder, kind, keys, labels):
        self.spec = parse_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "{kind}"\n{keys}'))
        (self.task,) = self.spec.tasks
        reading = read_labels(self.spec, [write(folder / "gold", labels)])
        self.labels, self.warnings = reading.labels["it"], [w.message for w in reading.warnings]

    @property
    def gold(self):
        return self.task.to_python(self.labels.answers).tolist()

    def reading(self, name, content, **options):
        return read({name: content}, rows=self.labels.rows, spec=self.spec, **options)

    def read(self, name, content, **options):
        return self.task.to_python(
            self.reading(name, content, **options).predictions["it"]
        ).tolist()

    def refusal(self, name, content):
        with pytest.raises(goldboard.Refusal) as raised:
            self.reading(name, content)
        return str(raised.value)


def load_refusal(*arguments):
    with pytest.raises(goldboard.Refusal) as raised:
        OneTask(*arguments)
    return str(raised.value)
