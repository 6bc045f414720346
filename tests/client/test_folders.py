import gzip
import os

import pytest

from goldboard.client.folders import collect_predictions
from goldboard.core.errors import InvalidFiles, Refusal
from goldboard.core.settings import Limits
from tests.reading.cast import LIMITS, NLI, NLI_VALUES, SPEC, only, read
from tests.support.files import write


def test_only_predictions_are_taken_from_a_training_run(tmp_path):
    files = {"nli/predict_results.txt": NLI, "nli/config.json": "{}", "notes.txt": "hi"}
    huge = {"nli/model.safetensors": "", "nli/corpus.txt": "Once upon a time\n" * 999}
    run = write(tmp_path / "run", files | huge)
    for name in huge:
        os.truncate(run / name, 2**31)
    found = collect_predictions(SPEC.tasks, [run], LIMITS)
    assert [each.name for each in found] == ["run/nli/predict_results.txt"]
    assert read(dict(found)).predictions["NLI"].tolist() == NLI_VALUES


def test_a_file_keeps_its_folder_only_where_that_tells_the_task(tmp_path):
    write(tmp_path, {"NLI/test.tsv": NLI, "out/Spam.tsv": "broken"})
    paths = [tmp_path / "NLI/test.tsv", tmp_path / "out/Spam.tsv"]
    found = collect_predictions(SPEC.tasks, paths, LIMITS)
    assert [each.name for each in found] == ["NLI/test.tsv", "Spam.tsv"]


def test_too_much_is_refused_before_it_is_read(tmp_path):
    write(tmp_path, {"NLI.tsv": NLI})
    with pytest.raises(InvalidFiles, match="GOLDBOARD_MAX_UPLOAD_BYTES"):
        collect_predictions(SPEC.tasks, [tmp_path], Limits(max_upload_bytes=10))


@pytest.mark.parametrize(("name", "says"), [("", "NLI.tsv, Spam.tsv"), ("gone", "Cannot read")])
def test_an_empty_folder_or_a_missing_path_is_refused(tmp_path, name, says):
    with pytest.raises(Refusal, match=says):
        collect_predictions(SPEC.tasks, [tmp_path / name], LIMITS)


def test_a_packed_file_is_left_out_only_beside_one_with_the_tasks_own_name(tmp_path):
    files = {"nli/sample.tsv": NLI, "nli/mine.tsv.gz": gzip.compress(NLI.encode())}
    run = write(tmp_path / "run", files)
    assert len(collect_predictions(SPEC.tasks, [run], LIMITS)) == 2
    write(run, {"NLI.tsv": NLI})
    found = collect_predictions(SPEC.tasks, [run], LIMITS)
    assert [each.name for each in found] == ["run/NLI.tsv", "run/nli/sample.tsv"]


def test_a_folders_file_with_ids_is_picked_for_a_task_without_any(tmp_path):
    run = write(tmp_path / "run", {"out.csv": "id,prediction\nq7,neutral\nq3,entailment\n"})
    found = collect_predictions(only("NLI", ids="position").tasks, [run], LIMITS)
    assert [each.name for each in found] == ["run/out.csv"]
