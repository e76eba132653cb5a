"""Accuracy and speed of anomalib's PatchCore, to stand beside `accuracy sets --backbone`.

    pip install anomalib
    python benchmarks/peers/patchcore.py [--full-size] [--whole-bank] DATA/SET...

Each set is taught on `train/good` and judged on `test`, in float32. Reading files is not timed.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import time
from pathlib import Path

import torch
from anomalib.data.utils import read_image
from anomalib.models import Patchcore
from anomalib.models.image.patchcore.torch_model import PatchcoreModel
from sklearn.metrics import roc_auc_score
from torch import Tensor


def read(folder: Path) -> list[Tensor]:
    return [read_image(file, as_tensor=True)[None] for file in sorted(folder.iterdir())]


def strangest(patches: Tensor, bank: Tensor, squares: Tensor) -> Tensor:
    """The patch that is farthest from the bank, exactly. It alone sets PatchCore's score.

    A patch is dropped once a part of the bank puts it nearer than some other is to the whole.
    """

    def gaps(rows: Tensor, part: slice) -> Tensor:
        nearest = torch.addmm(squares[part], rows, bank[part].T, alpha=-2).amin(1)
        return nearest + rows.square().sum(1)

    step = 4096
    bounds = gaps(patches, slice(step))
    for start in range(step, len(bank), step):
        bounds = torch.minimum(bounds, gaps(patches, slice(start, start + step)))
        if start == step:
            floor = gaps(patches[bounds.topk(4).indices], slice(None)).max()
        alive = bounds >= torch.minimum(floor, bounds.max()) * 0.999
        patches, bounds = patches[alive], bounds[alive]
    return patches[bounds.argmax()]


def whole_bank_scores(model: PatchcoreModel, images: list[Tensor]) -> list[float]:
    """What `model` would score with every taught patch as its bank, in minutes and not hours."""
    bank = torch.vstack(model.embedding_store)
    model.embedding_store.clear()
    model.memory_bank = bank = bank[torch.randperm(len(bank))]
    squares = bank.square().sum(1)
    worst = []
    for image in images:
        model(image)
        worst.append(strangest(model.embedding_store.pop(), bank, squares))
    patches = torch.stack(worst)
    gaps, places = model.nearest_neighbors(patches, n_neighbors=1)
    return list(model.compute_anomaly_score(gaps[:, None], places[:, None], patches).tolist())


def measure(folder: Path, options: argparse.Namespace) -> str:
    torch.manual_seed(0)
    module = Patchcore(backbone=options.backbone)
    _resize, normalize = module.pre_processor.transform.transforms
    prepare = normalize if options.full_size else module.pre_processor.transform
    taught = read(folder / "train" / "good")
    tests = [
        (image, kind.name != "good")
        for kind in sorted((folder / "test").iterdir())
        for image in read(kind)
    ]
    module.model.train()
    module.model.feature_extractor.eval()

    start = time.process_time()
    for image in taught:
        module.model(prepare(image))
    if options.whole_bank:
        scores = whole_bank_scores(module.model, [prepare(image) for image, _ in tests])
        cost = "whole bank"
    else:
        module.fit()
        fitted = time.process_time()
        module.model.eval()
        scores = [float(module.model(prepare(image)).pred_score) for image, _ in tests]
        each = (time.process_time() - fitted) / len(tests)
        cost = f"CPU time: teaching {fitted - start:.1f} s, inspecting {1000 * each:.1f} ms"
    auroc = roc_auc_score([defective for _, defective in tests], scores)
    return f"{folder.name}: AUROC {auroc:.3f}, {cost}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--backbone", default="resnet18.a1_in1k")
    parser.add_argument("--full-size", action="store_true", help="do not resize to 256x256")
    parser.add_argument("--whole-bank", action="store_true", help="keep all patches, not a tenth")
    options = parser.parse_args()
    torch.set_num_threads(1)
    with torch.no_grad():
        for folder in options.sets:
            print(measure(folder, options), flush=True)


if __name__ == "__main__":
    main()
