"""teamla's solve as a function of JAX, under jit and vmap and with its gradient."""

import jax
import jax.numpy as jnp
import numpy as np

import teamla


def call_teamla(a: jax.Array, b: jax.Array) -> jax.Array:
    def on_the_host(a: jax.Array, b: jax.Array) -> np.ndarray:
        a_array, b_array = np.asarray(a), np.asarray(b)
        info = np.empty(np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), np.int32)  # so a singular matrix gets NaN
        return teamla.linalg.solve(a_array, b_array, info=info, dtype=b_array.dtype)

    # With "expand_dims", vmap hands over whole stacks in one call, and they broadcast.
    return jax.pure_callback(on_the_host, jax.ShapeDtypeStruct(b.shape, b.dtype), a, b, vmap_method="expand_dims")


def solve(a: jax.Array, b: jax.Array) -> jax.Array:
    """x with a @ x = b, for an n x n and an n x k matrix. JAX makes its derivatives of further solves."""
    return jax.lax.custom_linear_solve(
        lambda x: a @ x, b, solve=lambda _, b: call_teamla(a, b), transpose_solve=lambda _, b: call_teamla(a.T, b)
    )


a = jax.random.normal(jax.random.key(0), (1000, 4, 4)) + 6 * jnp.eye(4)
b = jnp.ones((4, 1))

x = jax.jit(jax.vmap(solve, (0, None)))(a, b)
slopes = jax.jit(jax.vmap(jax.grad(lambda a: jnp.square(solve(a, b)).sum())))(a)

expected = jax.vmap(jax.grad(lambda a: jnp.square(jnp.linalg.solve(a, b)).sum()))(a)
assert np.allclose(a @ x, b, atol=1e-5) and np.allclose(slopes, expected, atol=1e-5)
print("The solutions and the gradients agree with JAX's own.")
