"""Checks colour differences and 1-D k-means against their peers, and times them all.

    apt install liblcms2-2; pip install scikit-image scikit-learn
    cmake --build build/release --target color_bridge
    python benchmarks/peers/color.py build/release/benchmarks/libcolor_bridge.so

Everything runs on one thread, and a peer is timed on the faster of float and double. Exits with 1
if a map is more than 0.001 from a peer's doubles, or if scikit-learn finds a lower cost.
"""

# The peers are optional and have no types.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call, attr-defined"

import argparse
import ctypes
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from skimage import color
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

Array: TypeAlias = Any
SIDE = 512
VALUES = 100_000


def seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=5))


def address(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def compare_maps(bridge: ctypes.CDLL) -> Iterator[bool]:
    random = np.random.default_rng(1)
    reference = color.rgb2lab(random.random((SIDE, SIDE, 3)))
    floats = [(reference + random.normal(0, 2, reference.shape)).astype("f4") for _ in range(2)]
    doubles = [lab.astype("f8") for lab in floats]
    formula = ctypes.CDLL("liblcms2.so.2").cmsCIE2000DeltaE

    def little_cms(one: Array, two: Array) -> Array:
        out = np.empty((SIDE, SIDE))
        bridge.difference_loop(formula, address(one), address(two), out.size, address(out))
        return out

    peers: list[tuple[str, int, Callable[[Array, Array], Array]]] = [
        ("CIE76, scikit-image", 76, color.deltaE_cie76),
        ("CIE94, scikit-image", 94, color.deltaE_ciede94),
        ("CMC, scikit-image", 0, partial(color.deltaE_cmc, kL=2)),
        ("CIEDE2000, scikit-image", 2000, color.deltaE_ciede2000),
        ("CIEDE2000, Little CMS", 2000, little_cms),
    ]
    for name, code, peer in peers:
        ours = partial(bridge.difference_map, code, *map(address, floats), SIDE, SIDE)
        found = np.empty((SIDE, SIDE), "f4")
        ours(address(found))
        error = np.abs(found - peer(*doubles)).max()
        inputs = [doubles] if peer is little_cms else [doubles, floats]
        theirs = min(seconds(partial(peer, *pair)) for pair in inputs)
        own = seconds(partial(ours, None))
        print(
            f"{name:28}{SIDE**2 / own / 1e6:7.1f} and{SIDE**2 / theirs / 1e6:6.1f} Mpx/s"
            f"{theirs / own:7.1f}x  off by {error:.1e}"
        )
        yield bool(error <= 0.001)


def compare_k_means(bridge: ctypes.CDLL) -> Iterator[bool]:
    bridge.k_means_cost.restype = ctypes.c_double
    random = np.random.default_rng(2)
    grades = random.choice([0.3, 1.3, 3.5], VALUES, p=[0.9, 0.08, 0.02])
    samples = {
        "90/8/2 mix": random.normal(grades, 0.1),
        "normal": random.normal(size=VALUES),
        "log-normal": random.lognormal(size=VALUES),
    }
    for name, values in samples.items():
        for clusters in (2, 3, 5, 8, 16):
            ours = partial(bridge.k_means_cost, address(values), VALUES, clusters)
            peer = KMeans(clusters, n_init=1, random_state=0)
            theirs = min(
                seconds(partial(peer.fit, values.astype(kind)[:, None])) for kind in ("f4", "f8")
            )
            own = seconds(ours)
            excess = peer.inertia_ / ours() - 1
            print(
                f"k-means, {name:12} k={clusters:<4}{own * 1e3:7.1f} and{theirs * 1e3:6.1f} ms   "
                f"{theirs / own:7.1f}x  the peer's cost is {excess:+.3%}"
            )
            yield bool(excess >= -1e-10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bridge", type=ctypes.CDLL)
    bridge = parser.parse_args().bridge
    with threadpool_limits(1):
        agreements = [*compare_maps(bridge), *compare_k_means(bridge)]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
