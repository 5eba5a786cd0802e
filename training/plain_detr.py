"""DETR (Carion et al., 2020) in plain torch: what the OpenVINO graph is checked and timed against.

transformers runs the published weights only through timm and torchvision.
"""

import torch
import torch.nn.functional as F
from safetensors.torch import load_file

BACKBONE = "model.backbone.conv_encoder.model"
MEAN, SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


class PlainDetr:
    def __init__(self, weights, dtype=torch.float32, watch=lambda name, inputs: None):
        """`watch` sees the input of each convolution and linear layer."""
        self.dtype, self.watch = dtype, watch
        tensors = load_file(weights)
        for name in [name for name in tensors if name.endswith("running_var")]:
            norm = name.removesuffix(".running_var")
            conv = norm.replace(".bn", ".conv").replace("downsample.1", "downsample.0")
            scale = tensors[f"{norm}.weight"] * (tensors[name] + 1e-5).rsqrt()
            kernel = tensors[f"{conv}.weight"] * scale[:, None, None, None]
            tensors[f"{conv}.weight"] = kernel.contiguous(memory_format=torch.channels_last)
            tensors[f"{conv}.bias"] = (
                tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
            )
        self.tensors = {name: tensor.to(dtype) for name, tensor in tensors.items()}

    @torch.inference_mode()
    def __call__(self, pixels):
        """(photos, height, width, 3) bytes to 100 queries' class logits, and centres and sizes."""
        image = ((torch.tensor(pixels) / 255 - MEAN) / SPREAD).permute(0, 3, 1, 2)
        image = self.conv(self.resnet(image.to(self.dtype)), "model.input_projection")
        memory, places = image.flatten(2).transpose(1, 2), self.places(*image.shape[2:])
        for layer in (f"model.encoder.layers.{number}" for number in range(6)):
            memory = self.attend(memory, places, memory, places, f"{layer}.self_attn")
            memory = self.feed_forward(memory, layer)
        queries = self.tensors["model.query_position_embeddings.weight"].expand(len(image), -1, -1)
        found = torch.zeros_like(queries)
        for layer in (f"model.decoder.layers.{number}" for number in range(6)):
            found = self.attend(found, queries, found, queries, f"{layer}.self_attn")
            found = self.attend(found, queries, memory, places, f"{layer}.encoder_attn")
            found = self.feed_forward(found, layer)
        boxes = found = self.norm(found, "model.decoder.layernorm")
        for number in range(3):
            boxes = self.linear(
                boxes.relu() if number else boxes, f"bbox_predictor.layers.{number}"
            )
        return self.linear(found, "class_labels_classifier").float(), boxes.float().sigmoid()

    def resnet(self, image):
        image = F.max_pool2d(self.conv(image, f"{BACKBONE}.conv1", 2).relu_(), 3, 2, 1)
        for stage, blocks in enumerate((3, 4, 6, 3), 1):
            for number in range(blocks):
                block = f"{BACKBONE}.layer{stage}.{number}"
                stride = 2 if stage > 1 and not number else 1
                inner = self.conv(image, f"{block}.conv1").relu_()
                inner = self.conv(inner, f"{block}.conv2", stride).relu_()
                skip = image if number else self.conv(image, f"{block}.downsample.0", stride)
                image = self.conv(inner, f"{block}.conv3").add_(skip).relu_()
        return image

    def places(self, rows, columns):
        def waves(count):
            angles = torch.arange(1, count + 1)[:, None] / count * 2 * torch.pi
            angles = angles / 10000 ** (torch.arange(64) / 64)
            return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

        down, across = waves(rows).repeat_interleave(columns, 0), waves(columns).repeat(rows, 1)
        return torch.cat([down, across], -1).to(self.dtype)

    def attend(self, tokens, own_places, source, places, name):
        parts = zip("qkv", (tokens + own_places, source + places, source), strict=True)
        heads = [self.linear(x, f"{name}.{part}_proj").unflatten(2, (8, 32)) for part, x in parts]
        mixed = F.scaled_dot_product_attention(*(x.transpose(1, 2) for x in heads))
        mixed = self.linear(mixed.transpose(1, 2).flatten(2), f"{name}.out_proj")
        return self.norm(tokens + mixed, f"{name}_layer_norm")

    def feed_forward(self, tokens, layer):
        change = self.linear(self.linear(tokens, f"{layer}.fc1").relu_(), f"{layer}.fc2")
        return self.norm(tokens + change, f"{layer}.final_layer_norm")

    def conv(self, image, name, stride=1):
        self.watch(name, image.permute(0, 2, 3, 1))
        kernel, bias = self.pair(name)
        return F.conv2d(image, kernel, bias, stride, kernel.shape[-1] // 2)

    def linear(self, tokens, name):
        self.watch(name, tokens)
        return F.linear(tokens, *self.pair(name))

    def norm(self, tokens, name):
        return F.layer_norm(tokens, (256,), *self.pair(name))

    def pair(self, name):
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
