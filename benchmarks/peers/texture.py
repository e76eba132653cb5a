"""Checks the texture features against scikit-image, mahotas and PyWavelets, and times them all.

    pip install scikit-image mahotas PyWavelets
    cmake --build build/release --target texture_bridge
    python benchmarks/peers/texture.py build/release/benchmarks/libtexture_bridge.so [PHOTOGRAPH]

Peers get their input in the type that suits them best, outside the timing. Exits with 1 if any
values disagree.
"""

# The peers are optional and have no types.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call, attr-defined"

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import mahotas
import numpy as np
import pywt
from skimage import data, feature, filters, io, util

Array: TypeAlias = Any
WAVELETS = ["haar", *(f"db{n}" for n in range(2, 9)), *(f"sym{n}" for n in range(4, 9))]
LBP_LABELS = ["uniform", "nri_uniform", "default"]
ANGLES = np.arange(4) * np.pi / 4
# The features that scikit-image has, with their places among Haralick's 13.
PROPERTIES = {"ASM": 0, "contrast": 1, "correlation": 2, "variance": 3, "homogeneity": 4}


@dataclass
class Case:
    """One of our methods, with its two arguments, and a peer that should give the same values."""

    name: str
    image: Array
    method: tuple[str, int, int]
    peer: Callable[[], Any]
    error: Callable[[Array, Any], float]  # From our values, flat, and the peer's result.
    tolerance: float
    timed: bool = True


def call(bridge: ctypes.CDLL, case: Case, out: ctypes.c_void_p | None = None) -> int:
    name, first, second = case.method
    pixels = ctypes.c_void_p(case.image.ctypes.data)
    count = int(bridge.run_texture(name.encode(), pixels, *case.image.shape, first, second, out))
    if count < 0:
        raise RuntimeError(f"{case.name} failed")
    return count


def largest_error(ours: Array, theirs: Array) -> float:
    """Relative to each value, or absolute below 1."""
    theirs = np.ravel(theirs)
    return float(np.max(np.abs(np.ravel(ours) - theirs) / np.maximum(np.abs(theirs), 1)))


def glcm_cases(image: Array, levels: int) -> Iterator[Case]:
    name = f"{image.shape[1]}x{image.shape[0]}, {levels} levels"
    quantised = image // np.uint8(256 // levels)
    matrices = partial(feature.graycomatrix, quantised, [1], ANGLES, levels, symmetric=True)

    def properties() -> Array:
        counts = matrices()
        return np.array([feature.graycoprops(counts, which)[0] for which in PROPERTIES]).T

    yield Case(
        f"GLCM matrices, {name}: scikit-image",
        image,
        ("cooccurrence", levels, 0),
        matrices,
        lambda ours, theirs: largest_error(ours, theirs.transpose(3, 2, 0, 1)),
        0,
    )
    yield Case(
        f"Haralick, {name}: scikit-image (5 of 13)",
        image,
        ("haralick", levels, 0),
        properties,
        lambda ours, theirs: largest_error(ours.reshape(4, 13)[:, [*PROPERTIES.values()]], theirs),
        1e-6,
    )
    yield Case(
        f"Haralick, {name}: mahotas",
        image,
        ("haralick", levels, 0),
        partial(mahotas.features.haralick, quantised, use_x_minus_y_variance=True),
        largest_error,
        1e-5,
    )


def band_error(ours: Array, theirs: list[Any], margin: int = 0) -> float:
    """The largest difference, as a share of the largest coefficient."""
    bands = [theirs[0], *(band for level in theirs[1:] for band in level)]
    parts = np.split(ours, np.cumsum([band.size for band in bands])[:-1])
    inner = (slice(margin, -margin or None),) * 2
    errors = (
        np.abs(a.reshape(b.shape) - b)[inner].max() for a, b in zip(parts, bands, strict=True)
    )
    return float(max(errors) / bands[0].max())


def wavelet_cases(image: Array) -> Iterator[Case]:
    for index, wavelet in enumerate(WAVELETS):
        timed = wavelet == "db4"
        pixels = image if timed else image[:201, :255].copy()
        yield Case(
            f"Wavelets, {wavelet}, 3 levels: PyWavelets",
            pixels,
            ("wavelet", index, 3),
            partial(pywt.wavedec2, pixels.astype(np.float32), wavelet, "reflect", 3),
            band_error,
            2e-6,
            timed,
        )
    pixels = image[:512, :512].copy()
    yield Case(
        "Stationary, db4, 3 levels, 512x512: PyWavelets",
        pixels,
        ("stationary", WAVELETS.index("db4"), 3),
        partial(pywt.swt2, pixels.astype(np.float32), "db4", 3, trim_approx=True),
        partial(band_error, margin=28),
        2e-6,
    )


def lbp_error(image: Array, ours: Array, theirs: Array) -> float:
    """The share of labels that differ, but for borders, which scikit-image pads with zeros, and for
    pixels that a diagonal point equals exactly, where its rounding errors decide."""

    def rise(dy: int, dx: int) -> Array:
        return np.roll(image, (dy, dx), (0, 1)).astype(int) - image

    ties = [(rise(y, x) == 0) & (rise(y, 0) == -rise(0, x)) for y in (-1, 1) for x in (-1, 1)]
    differs = (ours.reshape(image.shape) != theirs) & ~np.any(ties, axis=0)
    return float(np.mean(differs[3:-3, 3:-3]))


def lbp_cases(image: Array) -> Iterator[Case]:
    for labels, radius in (("uniform", 1), ("default", 1), ("nri_uniform", 2), ("uniform", 3)):
        pixels = image if radius == 1 else image[:256, :256].copy()
        yield Case(
            f"LBP, {labels}, {8 * radius} points: scikit-image",
            pixels,
            ("lbp", LBP_LABELS.index(labels), radius),
            partial(feature.local_binary_pattern, pixels, 8 * radius, radius, labels),
            partial(lbp_error, pixels),
            0 if radius == 1 else 0.01,  # Wider circles have ties of their own.
            radius == 1,
        )


def other_cases(image: Array) -> Iterator[Case]:
    pixels = image[:512, :512].copy()
    yield Case(
        "HOG, 512x512: scikit-image",
        pixels,
        ("hog", 9, 8),
        partial(feature.hog, pixels.astype(np.float32), 9, (8, 8), (2, 2)),
        largest_error,
        1e-5,
    )

    def gabor_energies(patch: Array) -> Array:
        """scikit-image's filters respond to brightness, so that is taken away first."""
        pair = partial(filters.gabor, patch - patch.mean(), 1 / 8, n_stds=5, mode="mirror")
        return np.array([np.square(pair(theta=angle)).sum(axis=0) for angle in ANGLES])

    patch = image[:64, :64].copy()
    yield Case(
        "Gabor energy maps: scikit-image",
        patch,
        ("gabor", 8, 4),
        partial(gabor_energies, patch),
        lambda ours, theirs: float(np.linalg.norm(ours - theirs.ravel()) / np.linalg.norm(theirs)),
        0.02,
        timed=False,
    )


def median_ms(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.15:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bridge", type=Path)
    parser.add_argument("photograph", type=Path, nargs="?", help="its middle is used")
    arguments = parser.parse_args()
    bridge = ctypes.CDLL(str(arguments.bridge.resolve()))
    bridge.run_texture.restype = ctypes.c_int64

    if arguments.photograph:
        whole = util.img_as_ubyte(io.imread(arguments.photograph, as_gray=True))
        top, left = (max(side - 1024, 0) // 2 for side in whole.shape)
        image = whole[top : top + 1024, left : left + 1024].copy()
    else:
        image = np.block([[data.grass(), data.gravel()], [data.brick(), data.camera()]])

    print(f"{'':<62}{'error':>8}{'ms':>8}{'peer':>8}{'ratio':>8}")
    all_agree = True
    for case in (
        *glcm_cases(image, 32),
        *glcm_cases(image[:200, :200].copy(), 256),
        *wavelet_cases(image),
        *lbp_cases(image),
        *other_cases(image),
    ):
        values = np.empty(call(bridge, case))
        call(bridge, case, ctypes.c_void_p(values.ctypes.data))
        error = case.error(values, case.peer())
        agrees = error <= case.tolerance
        all_agree &= agrees
        line = f"{case.name:<62}{error:>8.0e}"
        if case.timed:
            ours, peer = median_ms(partial(call, bridge, case)), median_ms(case.peer)
            line += f"{ours:>8.2f}{peer:>8.2f}{peer / ours:>7.1f}x"
        print(line if agrees else line + "  DISAGREES")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
