import pytest

from tests.reading.fuzz import run_case


@pytest.mark.slow
def test_mutated_files_give_a_result_or_a_refusal(tmp_path):
    assert {run_case(seed, tmp_path) for seed in range(900)} == {
        "predictions read",
        "predictions refused",
        "labels read",
        "labels refused",
    }
