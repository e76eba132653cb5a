"""Checks every engine against PyTorch, from image files to outputs.

    PYTHONPATH=tools python benchmarks/peers/networks.py build/release/bin/networks IMAGE...

PyTorch's side decodes with Pillow and resizes by its own matrices, so it shares no code with
Blemish. Exits with 1 if an engine that loads a network is off by more than 1e-3.
"""

# PyTorch is optional, and has no types here.
# mypy: disable-error-code="import-not-found, import-untyped"

import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from export_onnx import Source, export, from_timm, from_torchvision, outputs_of
from PIL import Image
from torchvision.transforms.functional import normalize, to_tensor


def resampling(old: int, new: int) -> torch.Tensor:
    """The matrix that takes means over areas, or that interpolates linearly."""
    if new >= old:
        return torch.nn.functional.interpolate(torch.eye(old)[None], new, mode="linear")[0].T
    edges = torch.arange(new + 1, dtype=torch.float64)[:, None] * old / new
    covered = (edges - torch.arange(old)).clamp(0, 1)
    return (covered.diff(dim=0) * new / old).float()


def expected(source: Source, path: str) -> torch.Tensor:
    image = to_tensor(Image.open(path).convert("RGB"))
    image = resampling(image.shape[1], source.side) @ image
    image = image @ resampling(image.shape[2], source.side).T
    outputs = outputs_of(source, normalize(image, source.mean, source.std)[None])
    return torch.cat([output.flatten() for output in outputs])


def main() -> int:
    program, *images = sys.argv[1:]
    torch.set_grad_enabled(False)
    networks = {
        "ResNet-18": from_timm("resnet18.a1_in1k"),
        "ResNet-18, stages": from_timm("resnet18.a1_in1k", ["1", "2", "3"]),
        "MobileNetV2": from_timm("mobilenetv2_100.ra_in1k"),
        "InceptionV3": from_timm("inception_v3.tv_in1k"),
        "DINOv2-small, blocks": from_timm("vit_small_patch14_dinov2.lvd142m", ["6", "12"]),
        "AlexNet, untrained": from_torchvision("alexnet", pretrained=False),
    }
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        for name, source in networks.items():
            export(source, {}, path)
            truth = torch.cat([expected(source, image) for image in images])
            print(f"{name}, outputs up to {truth.abs().max():.3g}")
            for engine in ("openvino", "onnxruntime", "opencv"):
                command = [program, "outputs", str(path), engine, *images]
                run = subprocess.run(command, capture_output=True, check=False)
                if run.returncode != 0:
                    print(f"  {engine:12} refused:", *run.stderr.decode()[-300:].split())
                    continue
                values = torch.frombuffer(bytearray(run.stdout), dtype=torch.float32)
                error = (values - truth).abs().max().item()
                worst = max(worst, error)
                print(f"  {engine:12} {error:.1e}", flush=True)
    return 0 if worst <= 1e-3 else 1


if __name__ == "__main__":
    sys.exit(main())
