"""The winner of the DREAM3 network challenge: Yip, Alexander, Yan and Gerstein (2010).

Noise models judge the deletion strains and ODE models the time series; their predictions are
merged in seven batches of falling confidence.
"""

from regulyn.network.yip.method import score_pairs

__all__ = ["score_pairs"]
