"""What keeps a generation task cheap to host: bounded outputs, and no downloads."""

from collections.abc import Collection
from pathlib import Path

MAX_CHARACTERS_IN_A_FILE = 30_000_000
SPARE_CHARACTERS = 500_000  # so that a small task has room for a few long documents
# Counting n-grams costs the most for each character, and is mostly done on sentences.
N_GRAM_OUTPUT_LENGTH, OTHER_OUTPUT_LENGTH = 1000, 10_000


def default_output_length(metrics: Collection[str]) -> int:
    return N_GRAM_OUTPUT_LENGTH if {"bleu", "chrf"} & set(metrics) else OTHER_OUTPUT_LENGTH


def most_characters(rows: int, output_length: int) -> int:
    """Return how long a file's outputs may be in all. It depends on no gold value."""
    return min(SPARE_CHARACTERS + rows * output_length, MAX_CHARACTERS_IN_A_FILE)


def require_local_model(tokenizer: str) -> None:
    """Raise ValueError where sacreBLEU would download a model to build this tokenizer."""
    from sacrebleu.tokenizers.tokenizer_spm import SPM_MODELS  # slow to import
    from sacrebleu.utils import SACREBLEU_DIR

    if model := SPM_MODELS.get(tokenizer):
        name = model["url"].rpartition("/")[2]
        if not Path(SACREBLEU_DIR, "models", name).is_file():
            raise ValueError(
                f"the tokenizer {tokenizer} needs a model that this machine lacks, and Goldboard "
                f"fetches none. Whoever runs it can save {model['url']} as models/{name} in "
                "sacreBLEU's folder, which is ~/.sacrebleu unless SACREBLEU names another"
            )
