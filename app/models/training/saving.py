"""The trained weights, as files that outlast the run."""

import json
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import save_file

from ...core.errors import Refusal
from .network import Network
from .pretrained import Pretrained, encoder_of


def prepare_folder(folder: Path, *, is_resumed: bool) -> None:
    """Make the folder before any training. Only a stopped run may have left something in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot make the folder {folder}: {error.strerror}.") from None
    if not is_resumed and any(folder.iterdir()):
        raise Refusal(f"{folder} is not empty. Give --save a new folder, so that nothing is lost.")


def save_network(
    folder: Path, network: Network, model: Pretrained, heads: Mapping[str, Mapping[str, Any]]
) -> None:
    """Write a folder that Hugging Face loads, with the heads and what their outputs mean."""
    # Within the whole model, since the encoder of one such as T5 does not load by itself.
    whole = deepcopy(model.whole)
    encoder_of(whole).load_state_dict(network.encoder.state_dict())
    weights = {
        f"{task}.{name}": each.cpu()
        for task, head in zip(heads, network.heads, strict=True)
        for name, each in head.state_dict().items()
    }
    try:
        whole.save_pretrained(folder)
        model.tokenizer.save_pretrained(folder)
        save_file(weights, folder / "heads.safetensors")
        (folder / "heads.json").write_text(json.dumps(heads, indent=2))
    except (OSError, SafetensorError) as error:
        raise Refusal(f"Cannot save the weights in {folder}: {error}") from None
