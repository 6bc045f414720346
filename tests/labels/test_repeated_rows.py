"""Labels with a row for each reference."""

import pytest

from tests.kinds.files import OneTask, load_refusal

BLEU = 'metrics = ["bleu"]\n'


def test_an_ids_rows_are_its_references_wherever_they_stand(tmp_path):
    gold = {"it.csv": "mr,writer,ref\nb [1],x,One.\na [2],x,Two.\nb [1],y,Three.\nb [1],z,\n"}
    one = OneTask(tmp_path, "generation", BLEU + 'id_column = "mr"', gold)
    assert one.gold == [("Two.",), ("One.", "Three.")]
    assert one.read("it.tsv", "MR\toutput\nb [1]\tB\na [2]\tA\n") == ["A", "B"]


@pytest.mark.parametrize(
    ("keys", "column", "values"),
    [("", "source", ("eins", "zwei")), ('id_column = "id"', "usage", ("public", "private"))],
)
def test_two_examples_with_one_id_are_refused(tmp_path, keys, column, values):
    gold = {"it.csv": "id,{},ref\n1,{},One.\n1,{},Two.\n".format(column, *values)}
    refusal = load_refusal(tmp_path, "generation", BLEU + keys, gold)
    assert f'is on line 2 too, which differs in "{column}"' in refusal
