"""Calls stats.si through ctypes.

sic -O2 --emit=shared stats.si -o libstats.so && python3 stats.py ./libstats.so
"""

import ctypes
import sys
from ctypes import POINTER, c_double, c_int32, c_int64

library = ctypes.CDLL(sys.argv[1])
# Each slice crosses as a pointer and a 32-bit length.
library.histogram.argtypes = [POINTER(c_double), c_int32, c_double, c_double, POINTER(c_int64), c_int32]
library.histogram.restype = c_int32
library.entropy.argtypes = [POINTER(c_int64), c_int32]
library.entropy.restype = c_double

values = (c_double * 1100)(*((i / 1000) ** 2 for i in range(1100)))
bins = (c_int64 * 4)()
outside = library.histogram(values, len(values), 0.0, 1.0, bins, len(bins))
print(f"bins {list(bins)}, {outside} outside, entropy {library.entropy(bins, len(bins)):.4f} bits")
