"""A Hugging Face model and its tokenizer, by name or from a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from ...client.progress import Note
from ...core.errors import Refusal
from ...core.text import clean, counted, listed, shortened
from .options import MOST_TOKENS


@dataclass(frozen=True)
class Pretrained:
    name: str
    """Without the path to it, since it goes into an entry's description."""
    tokenizer: Any
    whole: Any
    width: int
    max_length: int

    @property
    def encoder(self) -> Any:
        return encoder_of(self.whole)

    @property
    def pad_id(self) -> int:
        return int(self.tokenizer.pad_token_id or 0)


def encoder_of(whole: Any) -> Any:
    return whole.get_encoder() if whole.config.is_encoder_decoder else whole


def load_pretrained(model: str, max_length: int | None, note: Note) -> Pretrained:
    transformers.logging.set_verbosity_error()  # it reports every unused head as if a fault
    transformers.logging.disable_progress_bar()
    folder = Path(model).expanduser()
    source = str(folder) if folder.is_dir() else model
    torch.manual_seed(0)  # for weights that the checkpoint lacks
    try:
        whole, report = transformers.AutoModel.from_pretrained(
            source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("It has no tokenizer files")
        encoder = encoder_of(whole)
        width = encoder(**tokenizer("A text.", return_tensors="pt")).last_hidden_state.shape[-1]
    except Exception as error:  # the hub, the disk and each architecture have their own
        reason = shortened(str(error).strip().partition("\n")[0], 300).rstrip(".")
        raise Refusal(
            f"Cannot load the model {clean(model)}: {reason}.\nGive a text encoder's name on "
            "Hugging Face, such as FacebookAI/roberta-base, or a folder from save_pretrained."
        ) from None
    encoder.config.use_cache = False
    if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        weights = counted(len(lacking), "weight")
        note(
            f"warning: The model lacks {weights}, which start at random: {listed(lacking, most=3)}"
        )
    most = _most_tokens(encoder, tokenizer)
    if max_length and max_length > most:
        raise Refusal(f"{clean(model)} reads {most:,} tokens at most. Lower --max-length.")
    name = folder.resolve().name if folder.is_dir() else model
    return Pretrained(name, tokenizer, whole, width, max_length or min(most, MOST_TOKENS))


def _most_tokens(encoder: Any, tokenizer: Any) -> int:
    positions = getattr(encoder.config, "max_position_embeddings", 0)
    # RoBERTa counts its positions from after that of the padding.
    unused = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    limits = [tokenizer.model_max_length, *([positions - unused] if positions > 0 else [])]
    return int(min(limits))
