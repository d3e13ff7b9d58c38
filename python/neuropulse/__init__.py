"""NeuroPulse finds network intrusions with a spiking neural network."""

from neuropulse._classifier import ForgettingError, NeuroPulseClassifier
from neuropulse._core import VERSION, Error
from neuropulse._files import detect, flows, hunt, read_table
from neuropulse._inspection import OPERATIONS, joules

__all__ = [
    "OPERATIONS",
    "Error",
    "ForgettingError",
    "NeuroPulseClassifier",
    "detect",
    "flows",
    "hunt",
    "joules",
    "read_table",
]
__version__ = VERSION
