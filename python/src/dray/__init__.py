"""Train on dray's days, and bid in its markets.

The environments are in `dray.gym` and `dray.zoo`, so that a bidder need not load Gymnasium.
"""

from dray.bidder import bid
from dray.client import Client
from dray.protocol import DrayError, Observation, Scope

__all__ = ["Client", "DrayError", "Observation", "Scope", "bid"]
