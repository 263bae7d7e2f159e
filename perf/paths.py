"""Where things are."""

from pathlib import Path

PERF = Path(__file__).resolve().parent
ROOT = PERF.parent
CACHE = ROOT / "target" / "perf"
INPUTS = CACHE / "inputs"


def is_fresh(product: Path, sources: list[Path]) -> bool:
    """Whether `product` exists and is newer than all it was made from."""
    return product.exists() and all(product.stat().st_mtime >= source.stat().st_mtime for source in sources)
