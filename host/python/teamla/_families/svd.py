"""The SVD and the polar decomposition. If `hermitian`, only the lower triangle is read."""

from .. import _native as native
from .._places import Array, Part, Place, Shape, transposed
from .._signatures import MAX_N
from .._stacked import Stacked, stacked
from . import qr


def is_turned(shape: Shape) -> bool:
    """Only the columns have a limit. Beyond it the transpose is taken, whose U and V are conj(V) and conj(U)."""
    return shape[-1] > MAX_N


def _decompose(
    place: Place, a: Array, s: Array, u: Array | None, v: Array | None, info: Array, hermitian: bool
) -> None:
    if hermitian:
        a = place.part_of(a, Part.MIRRORED_LOWER)
    if is_turned(a.shape):
        a, u, v = transposed(a), v, u
    native.svd(place.context, a, s, u, v, info)


@stacked("a(m,n) -> real s(r), int info()", whole=True, limited="r")
def values(place: Place, a: Array, s: Array, info: Array, hermitian: bool = False) -> None:
    _decompose(place, a, s, None, None, info, hermitian)
    place.spoil(info, s)


def _with_vectors(place: Place, a: Array, u: Array, s: Array, vh: Array, info: Array, hermitian: bool = False) -> None:
    v, r = transposed(vh), s.shape[-1]
    _decompose(place, a, s, u[..., :r], v[..., :r], info, hermitian)
    for basis in (u, v):
        size = basis.shape[-1]
        if size > r:  # the rest of an orthonormal basis is the rest of the known columns' Q
            last_columns = place.identity(size, size - r, basis.dtype)
            native.qr_apply(place.context, *qr.factor_of(place, basis[..., :r]), last_columns, basis[..., r:], False)
    if a.dtype.kind == "c":
        right = u if is_turned(a.shape) else vh
        place.copy_conjugate(right, right)
    place.spoil(info, u, s, vh)


reduced = Stacked(_with_vectors, "a(m,n) -> u(m,r), real s(r), vh(r,n), int info()", whole=True, limited="r")
full = Stacked(_with_vectors, "a(m,n) -> u(m,m), real s(r), vh(n,n), int info()", whole=True, limited="r")


@stacked(
    "u(m,r), real s(r), v(n,r), int info(), du(m,r), real ds(r), dv(n,r) -> da(m,n)", whole=True, adds=True, limited="r"
)
def backward(
    place: Place,
    u: Array,
    s: Array,
    v: Array,
    info: Array,
    du: Array | None,
    ds: Array | None,
    dv: Array | None,
    da: Array,
    invariant: bool,
) -> None:
    routine = native.svd_backward_invariant if invariant else native.svd_backward
    if is_turned(da.shape):
        routine(place.context, s, v, u, ds, dv, du, da.mT)
        place.copy_conjugate(da, da)
    else:
        routine(place.context, s, u, v, ds, du, dv, da)
    place.spoil(info, da)


@stacked("a(n,n) -> r(n,n), h(n,n), int info()", whole=True)
def polar(place: Place, a: Array, r: Array, h: Array, info: Array, proper: bool) -> None:
    native.polar(place.context, a, r, h, info, proper)
    place.spoil(info, r, h)


@stacked("r(n,n), h(n,n), int info(), dr(n,n), dh(n,n) -> da(n,n)", whole=True, adds=True)
def polar_backward(
    place: Place, r: Array, h: Array, info: Array, dr: Array | None, dh: Array | None, da: Array, invariant: bool
) -> None:
    (native.polar_backward_invariant if invariant else native.polar_backward)(place.context, r, h, dr, dh, da)
    place.spoil(info, da)


@stacked("h(n,n), k(n,n), int info() -> y(n,n)", whole=True, adds=True)
def polar_turn(place: Place, h: Array, k: Array, info: Array, y: Array, invariant: bool) -> None:
    """Y with HY + YH = K - K', which is polar's gradient where R is the identity."""
    polar_backward.body(place, place.identity(h.shape[-1], h.shape[-1], h.dtype), h, info, k, None, y, invariant)
