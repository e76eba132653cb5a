"""Fine-tunes MobileNetV2 on the output of `blemish crops`.

blemish crops boards/train -r boards.blemish --truth boards/truth --out crops
python examples/finetune_mobilenet.py crops chips.pt
python tools/export_onnx.py mobilenetv2_100.ra_in1k chips.onnx --checkpoint chips.pt
blemish teach boards/train -o boards.blemish --model chips.onnx
"""

# PyTorch is optional, and has no types here.
# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import json
from pathlib import Path
from urllib.parse import unquote

import timm
import torch
from torch.utils.data import DataLoader, WeightedRandomSampler
from torchvision import datasets, transforms


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tunes MobileNetV2 on crops.")
    parser.add_argument("crops", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--batches", type=int, default=50, help="in each epoch")
    arguments = parser.parse_args()
    torch.manual_seed(1)

    model = timm.create_model("mobilenetv2_100.ra_in1k", pretrained=True)
    # The crops have their final size. Resizing them here would differ from inspection.
    augment = [
        transforms.RandomHorizontalFlip(),
        transforms.RandomVerticalFlip(),
        transforms.ColorJitter(brightness=0.2, contrast=0.2),
        transforms.ToTensor(),
        transforms.Normalize(model.pretrained_cfg["mean"], model.pretrained_cfg["std"]),
    ]
    crops = datasets.ImageFolder(arguments.crops / "classes", transforms.Compose(augment))
    # False alarms can outnumber defects a hundred times, so each class is drawn equally often.
    counts = torch.bincount(torch.tensor(crops.targets))
    draws = WeightedRandomSampler(1 / counts[crops.targets], 32 * arguments.batches)
    batches = DataLoader(crops, batch_size=32, sampler=draws)

    model.reset_classifier(len(crops.classes))
    optimiser = torch.optim.AdamW(model.parameters())
    steps = arguments.epochs * len(batches)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=1e-3, total_steps=steps)
    model.train()
    for epoch in range(1, arguments.epochs + 1):
        total = 0.0
        for images, labels in batches:
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch}: loss {total / len(batches):.3f}", flush=True)
    # After a short run, the running statistics are still partly ImageNet's.
    torch.optim.swa_utils.update_bn(batches, model)

    checkpoint = {
        "weights": model.state_dict(),
        "classes": [unquote(folder) for folder in crops.classes],
        "facts": json.loads((arguments.crops / "facts.json").read_text()),
    }
    torch.save(checkpoint, arguments.checkpoint)


if __name__ == "__main__":
    main()
