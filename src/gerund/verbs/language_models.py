"""What pretrained language models make of a short text. Each text is encoded once on a machine."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gerund.encoders.hub import model_file
from gerund.encoders.phrase_cache import PhraseCache
from gerund.errors import require_extra
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
CAUSAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
LONGEST = 32

Pool = Callable[[Sequence[Any]], Matrix]
"""From each layer's (texts, tokens, dim) states to (texts, features)."""


def sentence_vectors(texts: Sequence[str], progress: Progress = silent) -> Embeddings:
    return _encode(SENTENCE_MODEL, texts, lambda layers: _mean(layers[-1]), progress)


def causal_states(texts: Sequence[str], progress: Progress = silent) -> Embeddings:
    """Inner states of a language model, which know how a verb is used as well as what it means."""

    def pool(layers: Sequence[Any]) -> Matrix:
        # The first token is left out: its state is huge, and the same for every text.
        parts = (layers[16][:, 1:], layers[26][:, 1:], layers[26][:, -1:])
        return np.hstack([unit(_mean(part)) for part in parts])

    return _encode(CAUSAL_MODEL, texts, pool, progress)


def _mean(states: Any) -> Matrix:
    return states.float().mean(1).numpy()


def _encode(name: str, texts: Sequence[str], pool: Pool, progress: Progress) -> Embeddings:
    cache = PhraseCache(f"{name}/1")
    known = cache.find(texts)
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        total = len(known) + len(new)
        tokenizer, model = _load(name)
        ids = tokenizer(new, truncation=True, max_length=LONGEST).input_ids
        tokens = dict(zip(new, ids, strict=True))
        by_length = defaultdict(list)  # Batches of one length need no padding.
        for text in new:
            by_length[len(tokens[text])].append(text)
        for batch in (batch for same in by_length.values() for batch in batches(same, 96)):
            known |= cache.keep(batch, unit(pool(model([tokens[text] for text in batch]))))
            progress(f"Reading verbs with {name.partition('/')[2]}", len(known), total)
    return np.stack([known[text] for text in texts])


def _load(name: str) -> tuple[Any, Callable[[list[list[int]]], Any]]:
    require_extra("torch", "Reading verbs with a language model")
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    from gerund.encoders.openvino.runtime import float_precision

    logging.disable_progress_bar()
    for file in ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"):
        folder = model_file(name, file).parent
    dtype = torch.bfloat16 if float_precision() == "bf16" else torch.float32
    model = AutoModel.from_pretrained(folder, dtype=dtype, use_safetensors=True).eval()

    @torch.inference_mode()
    def layers(tokens: list[list[int]]) -> Any:
        return model(torch.tensor(tokens), output_hidden_states=True).hidden_states

    return AutoTokenizer.from_pretrained(folder), layers
