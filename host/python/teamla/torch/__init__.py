"""torch.linalg's functions that the library has, on CPU and CUDA tensors, with PyTorch's arguments and results.

They are registered operators, so they work under autograd in both modes, torch.func, torch.compile and torch.export.
A matrix that is not finite gets NaN, and raises nothing.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.linalg import LinAlgError

from .._families import functions as _functions
from .._families import rank as _rank
from .._families.bands import wrong_widths
from . import _bands, _least_squares, _solves, _spectra
from ._arguments import alike, band_sides, check_axes, deliver, expects_gradient, lower_triangle, matrices, sides

__all__ = [
    "LinAlgError",
    "cholesky",
    "cholesky_ex",
    "cholesky_solve",
    "det",
    "eigh",
    "eigvalsh",
    "expmh",
    "inv",
    "inv_ex",
    "logmh",
    "lstsq",
    "pinv",
    "polar",
    "powmh",
    "qr",
    "rsqrtmh",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_block_tridiagonal_spd",
    "solve_ex",
    "solve_triangular",
    "solve_tridiagonal",
    "solveh_banded",
    "sqrtmh",
    "svd",
    "svdvals",
]

_FACTORED_TWICE = 32  # up to this size, factoring again for the gradient beats keeping the factor


class SolveResult(NamedTuple):
    result: Tensor
    info: Tensor


class InvResult(NamedTuple):
    inverse: Tensor
    info: Tensor


class CholeskyResult(NamedTuple):
    L: Tensor
    info: Tensor


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


class QRResult(NamedTuple):
    Q: Tensor
    R: Tensor


class EighResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


class PolarResult(NamedTuple):
    R: Tensor
    H: Tensor


class LstsqResult(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


def solve_ex(A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False, out: Any = None) -> SolveResult:
    """The result of solve, and for each A a code that is 0 for success."""
    A = matrices(A, square=True)
    B, has_vectors = sides(A, B, may_be_vectors=left)
    if not left:
        A, B = A.mT, B.mT
    if A.shape[:-2] != B.shape[:-2] or (A.shape[-1] > _FACTORED_TWICE and expects_gradient(A, B)):
        packed, pivots, info = _solves.lu(A, bool(check_errors))
        X = _solves.lu_solve(A, B, packed, pivots, info, False)
    else:
        X, info = _solves.solve(A, B, bool(check_errors))
    return SolveResult(*deliver(out, X.squeeze(-1) if has_vectors else X if left else X.mT, info))


def solve(A: Tensor, B: Tensor, *, left: bool = True, out: Tensor | None = None) -> Tensor:
    """X with A @ X = B, or unless `left` X @ A = B. B holds vectors if it is 1-D or has the shape A.shape[:-1]."""
    return deliver(out, solve_ex(A, B, left=left, check_errors=True).result)


def solve_triangular(
    A: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False, out: Tensor | None = None
) -> Tensor:
    """X with A @ X = B, or unless `left` X @ A = B, from one triangle of A. If `unitriangular`, its diagonal is 1."""
    A = matrices(A, square=True)
    B, _ = sides(A, B, may_be_vectors=False)
    if unitriangular:
        A = torch.where(torch.eye(A.shape[-1], dtype=torch.bool, device=A.device), 1, A)
    if left:
        return deliver(out, _solves.solve_triangular(A, B, bool(upper))[0])
    return deliver(out, _solves.solve_triangular(A.mT, B.mT, not upper)[0].mT)


def solve_tridiagonal(
    below: Tensor, diagonal: Tensor, above: Tensor, B: Tensor, *, out: Tensor | None = None
) -> Tensor:
    """X with A @ X = B, with pivoting, where A's diagonals have the shapes (..., n - 1), (..., n) and (..., n - 1).

    B holds vectors if it is 1-D or has diagonal's shape.
    """
    below, diagonal, above, B = alike(below=below, diagonal=diagonal, above=above, B=B)
    check_axes("diagonal", diagonal, 1)
    B, held = band_sides(B, diagonal.shape[:-1], diagonal.shape[-1:])
    X = _bands.tridiagonal(below, diagonal, above, B, True)[0]
    return deliver(out, X.squeeze(-1) if held.are_vectors else X)


def solve_banded(l_and_u: tuple[int, int], ab: Tensor, B: Tensor, *, out: Tensor | None = None) -> Tensor:
    """X with A @ X = B, where A has l bands below its diagonal and u above, and A[i, j] is ab[u + i - j, j].

    B holds vectors if it is 1-D or has the shape of one band.
    """
    (below, above), (ab, B) = l_and_u, alike(ab=ab, B=B)
    check_axes("ab", ab, 2)
    if problem := wrong_widths(below, above, ab.shape[-2]):
        raise RuntimeError(problem)
    B, held = band_sides(B, ab.shape[:-2], ab.shape[-1:])
    X = _bands.general(ab, B, below, above, True)[0]
    return deliver(out, X.squeeze(-1) if held.are_vectors else X)


def solveh_banded(ab: Tensor, B: Tensor, *, lower: bool = False, out: Tensor | None = None) -> Tensor:
    """As solve_banded for a positive definite A, from its diagonal and the bands above that, or if `lower` below."""
    ab, B = alike(ab=ab, B=B)
    check_axes("ab", ab, 2)
    if ab.shape[-2] == 0:
        raise RuntimeError("ab has no rows, but must have one for the diagonal")
    B, held = band_sides(B, ab.shape[:-2], ab.shape[-1:])
    X = _bands.definite(ab if lower else _bands.adjoint(ab, 0), B, True)[0]
    return deliver(out, X.squeeze(-1) if held.are_vectors else X)


def solve_block_tridiagonal_spd(below: Tensor, diagonal: Tensor, B: Tensor, *, out: Tensor | None = None) -> Tensor:
    """X with A @ X = B for a positive definite A, whose blocks have the shapes (..., N - 1, p, p) and (..., N, p, p).

    It takes the Hermitian parts of those on the diagonal. B is (..., N, p, k), or holds vectors if it has the shape
    (N, p) or diagonal.shape[:-1]. In each of these, one axis of N * p may stand for the two.
    """
    below, diagonal, B = alike(below=below, diagonal=diagonal, B=B)
    check_axes("diagonal", diagonal, 3)
    rows = diagonal.shape[-3:-1]
    B, held = band_sides(B, diagonal.shape[:-3], rows)
    X = _bands.blocks(below, diagonal, B if held.are_blocks else B.unflatten(-2, rows), True)[0]
    X = X if held.are_blocks else X.flatten(-3, -2)
    return deliver(out, X.squeeze(-1) if held.are_vectors else X)


def inv_ex(A: Tensor, *, check_errors: bool = False, out: Any = None) -> InvResult:
    """The inverse, and for each matrix a code that is 0 for success."""
    return InvResult(*deliver(out, *_solves.inv(matrices(A, square=True), bool(check_errors))))


def inv(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse."""
    return deliver(out, inv_ex(A, check_errors=True).inverse)


def det(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The determinant. Its derivatives are right for a singular matrix too."""
    return deliver(out, _solves.det(matrices(A, square=True)))


def slogdet(A: Tensor, *, out: Any = None) -> SlogdetResult:
    """The determinant's sign and the logarithm of its magnitude. Only a complex sign has derivatives."""
    sign, log = _solves.slogdet(matrices(A, square=True))
    return SlogdetResult(*deliver(out, sign if sign.is_complex() else sign.detach(), log))


def cholesky_ex(A: Tensor, *, upper: bool = False, check_errors: bool = False, out: Any = None) -> CholeskyResult:
    """The result of cholesky, and for each matrix 0 or the order of its first leading minor that is not positive."""
    A = matrices(A, square=True)
    L, info = _solves.cholesky(A.mT if upper else A, bool(check_errors))
    return CholeskyResult(*deliver(out, L.mT if upper else L, info))


def cholesky(A: Tensor, *, upper: bool = False, out: Tensor | None = None) -> Tensor:
    """L with L @ L.mH = A, from A's lower triangle; or if `upper`, L.mH from the upper one."""
    return deliver(out, cholesky_ex(A, upper=upper, check_errors=True).L)


def cholesky_solve(B: Tensor, L: Tensor, upper: bool = False, *, out: Tensor | None = None) -> Tensor:
    """X with A @ X = B, from what cholesky gave for A. It is torch.cholesky_solve."""
    L = lower_triangle(L, "U" if upper else "L")
    return deliver(out, _solves.cholesky_solve(L, sides(L, B, may_be_vectors=False)[0]))


def qr(A: Tensor, mode: str = "reduced", *, out: Any = None) -> QRResult:
    """Q and R with Q @ R = A. A "complete" Q is square, and for "r" it is empty."""
    A = matrices(A)
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    if mode == "r":
        return QRResult(*deliver(out, A.new_empty(0), _least_squares.qr_r(A)[0]))
    return QRResult(*deliver(out, *(_least_squares.qr if mode == "reduced" else _least_squares.complete_qr)(A)[:2]))


def eigh(A: Tensor, UPLO: str = "L", *, invariant: bool = False, out: Any = None) -> EighResult:
    """The eigenvalues and eigenvectors, from A's lower ("L") or upper ("U") triangle.

    Where values are equal to within rounding, a derivative through the vectors is NaN. `invariant` promises that the
    loss treats such values' vectors alike, as a projector does, and keeps it finite.
    """
    return EighResult(*deliver(out, *_spectra.eigh(lower_triangle(A, UPLO), bool(invariant), True)[:2]))


def eigvalsh(A: Tensor, UPLO: str = "L", *, out: Tensor | None = None) -> Tensor:
    """The eigenvalues of eigh."""
    A = lower_triangle(A, UPLO)
    return deliver(out, (_spectra.eigh(A, False, True) if expects_gradient(A) else _spectra.eigvalsh(A, True))[0])


def _check_driver(A: Tensor, driver: str | None) -> None:
    """Those of cuSOLVER change nothing here."""
    if driver is not None and not A.is_cuda:
        raise RuntimeError("As in PyTorch, the SVD of CPU tensors takes no driver")
    if driver not in (None, "gesvd", "gesvdj", "gesvda"):
        raise RuntimeError(f"driver must be 'gesvd', 'gesvdj' or 'gesvda', not {driver!r}")


def svd(
    A: Tensor, full_matrices: bool = True, *, driver: str | None = None, invariant: bool = False, out: Any = None
) -> SVDResult:
    """U, S and Vh. As in PyTorch, no derivative flows through the vectors beyond the first min(m, n).

    `invariant` is as in `eigh`.
    """
    A = matrices(A)
    _check_driver(A, driver)
    operator = _spectra.full_svd if full_matrices else _spectra.svd
    return SVDResult(*deliver(out, *operator(A, bool(invariant), True)[:3]))


def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor | None = None) -> Tensor:
    """The singular values, descending."""
    A = matrices(A)
    _check_driver(A, driver)
    return deliver(out, _spectra.svd(A, False, True)[1] if expects_gradient(A) else _spectra.svdvals(A, True)[0])


def polar(A: Tensor, *, proper: bool = False, invariant: bool = False) -> PolarResult:
    """R and H with R @ H = A, for square A. R is unitary, and a real one a rotation if `proper`; H is Hermitian.

    Where R is free to rotate, its derivative is NaN. `invariant` promises that the loss ignores that rotation.
    """
    return PolarResult(*_spectra.polar(matrices(A, square=True), bool(proper), bool(invariant), True)[:2])


def pinv(
    A: Tensor,
    rcond: Tensor | float | None = None,
    hermitian: bool = False,
    *,
    atol: Tensor | float | None = None,
    rtol: Tensor | float | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The pseudo-inverse. Singular values count as zero up to atol, or rtol (once named rcond) times the largest."""
    A = matrices(A, square=hermitian)
    if rcond is not None and (atol is not None or rtol is not None):
        raise TypeError("rcond cannot be given with atol or rtol")
    real = A.real.dtype
    least = torch.as_tensor(0 if atol is None else atol, dtype=real, device=A.device)
    rtol = rtol if rcond is None else rcond
    if rtol is None:
        rtol = (least <= 0).to(real) * _rank.default_cutoff(A.shape, torch.finfo(real).eps)
    relative = torch.as_tensor(rtol, dtype=real, device=A.device)
    return deliver(out, _least_squares.pinv(A, least, relative, bool(hermitian), True)[0])


def _squared_lengths(columns: Tensor) -> Tensor:
    return (columns.conj() * columns).real.sum(-2)


def lstsq(A: Tensor, B: Tensor, rcond: float | None = None, *, driver: str | None = None) -> LstsqResult:
    """The shortest X that minimises |A @ X - B|, and what PyTorch's `driver` adds to that.

    By default that is A's rank on the CPU, and the residuals with CUDA.
    """
    if driver not in (None, "gelsy", "gels", "gelsd", "gelss"):
        raise RuntimeError(f"driver must be 'gels', 'gelsy', 'gelsd' or 'gelss', not {driver!r}")
    A = matrices(A)
    B, has_vectors = sides(A, B, may_be_vectors=True)
    driver = driver or ("gels" if A.is_cuda else "gelsy")
    cutoff = _rank.DEFAULT_CUTOFF if rcond is None or rcond < 0 else float(rcond)
    X, rank, _ = _least_squares.lstsq(A, B, cutoff, True)
    m, n = A.shape[-2:]
    by_svd, empty = driver in ("gelsd", "gelss"), A.real.new_empty(0)
    has_residuals = m > n and (driver == "gels" or (by_svd and bool((rank == n).all())))
    return LstsqResult(
        X.squeeze(-1) if has_vectors else X,
        _squared_lengths(A @ X - B) if has_residuals else empty,
        (empty if driver == "gels" else rank).long(),
        svdvals(A.detach()).expand(*rank.shape, -1) if by_svd else empty,
    )


def _apply(function: int, A: Tensor, power: float = 0.0) -> Tensor:
    return _spectra.symmetric_function(matrices(A, square=True), function, power, True)[0]


def sqrtmh(A: Tensor) -> Tensor:
    """The square root of A's Hermitian part, which must be positive semidefinite."""
    return _apply(_functions.SQRT, A)


def rsqrtmh(A: Tensor) -> Tensor:
    """The inverse square root of A's Hermitian part, which must be positive definite."""
    return _apply(_functions.RSQRT, A)


def logmh(A: Tensor) -> Tensor:
    """The logarithm of A's Hermitian part, which must be positive definite."""
    return _apply(_functions.LOG, A)


def expmh(A: Tensor) -> Tensor:
    """The exponential of A's Hermitian part."""
    return _apply(_functions.EXP, A)


def powmh(A: Tensor, p: float) -> Tensor:
    """A's Hermitian part to the power p, which is a number. Only an integer p allows negative eigenvalues."""
    if isinstance(p, Tensor):
        raise TypeError("p must be a number, since it gets no derivative: for that, take expmh(p * logmh(A))")
    return _apply(_functions.POWER, A, float(p))
