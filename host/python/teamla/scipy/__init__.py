"""scipy.linalg's functions that the library has, on stacks, with SciPy's arguments and results.

It does not import SciPy. As there, single precision is not widened. No input is ever overwritten, and the choice of a
LAPACK driver changes nothing but the form of the results.
"""

from numpy.linalg import LinAlgError

from ._arguments import LinAlgWarning
from ._bands import cho_solve_banded, cholesky_banded, solve_banded, solveh_banded
from ._factors import cho_factor, cho_solve, cholesky, ldl, lu, lu_factor, lu_solve, qr
from ._solves import det, inv, lstsq, pinv, solve, solve_triangular
from ._spectra import eigh, eigvalsh, polar, svd, svdvals

__all__ = [
    "LinAlgError",
    "LinAlgWarning",
    "cho_factor",
    "cho_solve",
    "cho_solve_banded",
    "cholesky",
    "cholesky_banded",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "ldl",
    "lstsq",
    "lu",
    "lu_factor",
    "lu_solve",
    "pinv",
    "polar",
    "qr",
    "solve",
    "solve_banded",
    "solve_triangular",
    "solveh_banded",
    "svd",
    "svdvals",
]
