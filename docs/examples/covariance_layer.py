"""A network layer on covariance matrices, trained from the identity.

The layer maps C to log(W C W'). Whitened covariances have equal eigenvalues, and keep them at W = I. A gradient through
eigh is NaN there, but that of logmh is right.
"""

import torch
from torch import Tensor, nn

import teamla.torch


class LogCovariance(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.eye(size))

    def forward(self, covariances: Tensor) -> Tensor:
        return teamla.torch.logmh(self.weight @ covariances @ self.weight.mT)


# Each covariance is white noise plus one source, so five of its six eigenvalues are equal.
torch.manual_seed(0)
sources = torch.randn(256, 6, 1)
covariances = torch.eye(6) + sources @ sources.mT
mixing = torch.eye(6) + 0.15 * torch.randn(6, 6)
targets = teamla.torch.logmh(mixing @ covariances @ mixing.mT)

layer = LogCovariance(6)
optimizer = torch.optim.Adam(layer.parameters(), lr=0.02)
for _ in range(300):
    optimizer.zero_grad()
    loss = (layer(covariances) - targets).square().mean()
    loss.backward()
    optimizer.step()

error = (layer.weight - mixing).abs().max().item()
assert error < 1e-3
print(f"The layer has learnt the mixing matrix to within {error:.0e}.")
