"""The papers' ImageNet networks as torch layers: a ResNet, and VGG-16 up to fc7."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn

from gerund.encoders.base import Pixels
from gerund.errors import GerundError
from gerund.model.arrays import Matrix

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_VGG16_STAGES = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
_HUB_PREFIXES = {
    "resnet": {"embedder.": "0.", **{f"encoder.stages.{n}.": f"{n + 1}." for n in range(4)}},
    "vgg16": {"features.": "", "pre_logits.fc1.": "32.", "pre_logits.fc2.": "34."},
}
"""Where each part of a published checkpoint goes in the sequence. Its classifier goes nowhere."""


def load_layers(family: str, config: dict[str, Any], weights: Path) -> nn.Sequential:
    with torch.device("meta"):
        layers = _resnet(config) if family == "resnet" else _vgg16()
    state = load_file(weights)
    if "gerund_format" not in config:
        state = {
            place + name.removeprefix("resnet.").removeprefix(prefix): tensor
            for name, tensor in state.items()
            for prefix, place in _HUB_PREFIXES[family].items()
            if name.removeprefix("resnet.").startswith(prefix)
        }
    try:
        # timm keeps VGG's two dense layers as convolutions, with the same numbers in order.
        shaped = {name: state[name].view(each.shape) for name, each in layers.state_dict().items()}
    except (KeyError, RuntimeError) as error:
        raise GerundError(
            f"{weights} does not match its config.json ({error}). Get both files again."
        ) from error
    layers.load_state_dict(shaped, assign=True)
    return layers.float().eval()


def _resnet(config: dict[str, Any]) -> nn.Sequential:
    """The stem, the four stages, and the mean over positions."""
    from transformers import ResNetConfig, ResNetModel

    model = ResNetModel(ResNetConfig.from_dict(config))
    return nn.Sequential(model.embedder, *model.encoder.stages, model.pooler, nn.Flatten())


def _vgg16() -> nn.Sequential:
    """One flat sequence: 13 convolutions with their ReLUs and pools, then fc6 and fc7."""
    layers, channels = nn.Sequential(), 3
    for width, depth in _VGG16_STAGES:
        for _ in range(depth):
            layers.extend([nn.Conv2d(channels, width, 3, padding=1), nn.ReLU(inplace=True)])
            channels = width
        layers.append(nn.MaxPool2d(2))
    layers.extend([nn.Flatten(), nn.Linear(512 * 7 * 7, 4096), nn.ReLU(inplace=True)])
    return layers.extend([nn.Linear(4096, 4096), nn.ReLU(inplace=True)])


def to_input(pixels: Pixels) -> torch.Tensor:
    """(photos, height, width, 3) bytes to ImageNet's scale, (photos, 3, height, width)."""
    scaled = (torch.tensor(pixels) / 255 - torch.tensor(_MEAN)) / torch.tensor(_STD)
    # Permuting leaves the channels last in memory, which is what oneDNN is fastest on.
    return scaled.permute(0, 3, 1, 2)


def best_device() -> tuple[torch.device, torch.dtype]:
    """Where to run, and in what precision. Without its own instructions bf16 is the slower."""
    if torch.cuda.is_available():
        return torch.device("cuda"), torch.float32
    native = torch.cpu._is_avx512_bf16_supported()
    return torch.device("cpu"), torch.bfloat16 if native else torch.float32


def for_inference(layers: nn.Sequential) -> Callable[[Pixels], Matrix]:
    """Pixels to features, with each batch norm folded into its convolution. Takes over `layers`."""
    for layer in list(layers.modules()):
        if isinstance(getattr(layer, "normalization", None), nn.BatchNorm2d):
            layer.convolution = nn.utils.fuse_conv_bn_eval(layer.convolution, layer.normalization)
            layer.normalization = nn.Identity()
    device, precision = best_device()
    layers.to(device, precision, memory_format=torch.channels_last)

    def run(pixels: Pixels) -> Matrix:
        with torch.inference_mode():
            return layers(to_input(pixels).to(device, precision)).float().cpu().numpy()

    return run
