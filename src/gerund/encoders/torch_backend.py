"""Any image-text model that transformers runs, on a CPU or a GPU."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from gerund.encoders.base import Pixels
from gerund.encoders.hub import model_file, model_settings
from gerund.encoders.pretrained import PretrainedEncoder
from gerund.errors import GerundError, require_extra
from gerund.model.arrays import Embeddings, unit


class TorchEncoder(PretrainedEncoder):
    batch_size = 16
    workers = 4

    def __init__(self, name: str, config: dict[str, Any], device: str | None = None) -> None:
        require_extra("torch", f"The device '{device}'" if device else f"The encoder '{name}'")
        super().__init__(name, config)
        self._device = device
        self._running = threading.Lock()  # torch spreads one batch over the hardware by itself.

    def encode_pixels(self, pixels: Pixels) -> Embeddings:
        scaled = ((pixels / 255 - self.mean) / self.spread).transpose(0, 3, 1, 2)
        return self._run("get_image_features", {"pixel_values": scaled})

    def encode_new_phrases(self, phrases: Sequence[str]) -> Embeddings:
        # SigLIP pools the last position, so it needs the padding that it was trained with.
        siglip = self.family.startswith("siglip")
        with self._running:
            tokens = self._tokenizer(
                [phrase.lower() for phrase in phrases],
                padding="max_length" if siglip else True,
                max_length=self._model.config.text_config.max_position_embeddings,
                truncation=True,
                return_attention_mask=not siglip,
                return_tensors="np",
            )
        return self._run("get_text_features", tokens)

    def _run(self, method: str, arrays: dict[str, Any]) -> Embeddings:
        import torch

        with self._running, torch.inference_mode():
            model = self._model
            inputs = {
                name: torch.from_numpy(array).to(
                    model.device, model.dtype if array.dtype.kind == "f" else None
                )
                for name, array in arrays.items()
            }
            return unit(getattr(model, method)(**inputs).pooler_output.float().cpu().numpy())

    @cached_property
    def _model(self) -> Any:
        import torch
        from transformers import AutoModel

        device = torch_device(self._device)
        halved = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        model = AutoModel.from_pretrained(
            self.weights.path.parent,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.bfloat16 if halved else torch.float32,
        )
        return model.to(device).eval()

    @cached_property
    def _tokenizer(self) -> Any:
        import transformers

        kind = model_settings(self.name, "tokenizer_config.json").get("tokenizer_class", "")
        try:
            # Most kinds read tokenizer.json. The first SigLIP's reads spiece.model.
            own = getattr(transformers, kind, transformers.TokenizersBackend).vocab_files_names
            for file in ["tokenizer.json"] if "tokenizer_file" in own else own.values():
                model_file(self.name, file)
            folder = self.weights.path.parent
            return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except ImportError as error:
            cause = " ".join(str(error).split()).partition(". ")[0]
            raise GerundError(
                f"The encoder '{self.name}' cannot read text: {cause}. Install that with pip."
            ) from error


def torch_device(name: str | None) -> Any:
    """The device that GERUND_DEVICE names, or else the best that torch finds."""
    import torch

    best = torch.accelerator.current_accelerator(check_available=True)
    try:
        device = torch.device(name or best or "cpu")
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise GerundError(f"GERUND_DEVICE is '{name}', which torch cannot use: {cause}") from error
    return device
