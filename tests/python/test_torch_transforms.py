"""teamla.torch under autograd's modes, torch.func, the compiler and export."""

import io
import unittest

import torch
from support import as_tuple
from torch.autograd import gradcheck, gradgradcheck
from torch.func import grad, hessian, jacfwd, jacrev, vmap
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_support import TorchCase, definite, leaves, loss_of, ours, problems, theirs


def all_at_once(*stack, dtype=torch.float64):
    """One function of all the problems' inputs, so that one compilation serves."""
    cases = problems(*stack, dtype=dtype)

    def function(*inputs):
        results, first = [], 0
        for case in cases:
            results += as_tuple(case.function(*inputs[first : first + len(case.inputs)]))
            first += len(case.inputs)
        return tuple(results)

    return function, tuple(x.clone() for case in cases for x in case.inputs)


def with_gradients(function, inputs):
    inputs = leaves(inputs)
    results = function(*inputs)
    return results, torch.autograd.grad(loss_of(lambda: results)(), inputs)


class Derivatives(TorchCase):
    def test_both_modes_against_finite_differences(self):
        def check(function, _, inputs):
            self.assertTrue(gradcheck(function, leaves(inputs), check_forward_ad=True, check_batched_grad=True))

        self.for_each(check, 2)
        self.for_each(check, dtype=torch.complex128)

    def test_second_derivatives_against_finite_differences(self):
        def check(function, _, inputs):
            self.assertTrue(gradgradcheck(function, leaves(inputs), check_fwd_over_rev=True, fast_mode=True))

        self.for_each(check, 2)
        self.for_each(check, dtype=torch.complex128)

    def test_every_way_to_a_hessian_agrees_with_pytorchs(self):
        def check(function, reference, inputs):
            expected = hessian(loss_of(reference))(*inputs)
            for outer, inner in [(jacfwd, jacrev), (jacrev, jacrev), (jacfwd, jacfwd), (jacrev, jacfwd)]:
                assert_close(outer(inner(loss_of(function)))(*inputs), expected)
            direction = torch.randn_like(inputs[0])
            product = torch.autograd.functional.hvp(lambda x: loss_of(function)(x, *inputs[1:]), inputs[0], direction)[1]
            assert_close(product, torch.tensordot(expected, direction, direction.ndim))

        self.for_each(check)

    def test_vmap_of_values_and_gradients(self):
        def check(function, _, inputs):
            both = grad(lambda *x: (loss_of(function)(*x), as_tuple(function(*x))), has_aux=True)
            for axes in {(1,) * len(inputs), (0, None)[: len(inputs)], (None, 2)[-len(inputs) :]}:
                given = [x if axis is None else torch.stack([x, x * 1.5, x / 2], axis) for x, axis in zip(inputs, axes)]
                slopes, values = vmap(both, axes)(*given)
                for i in range(3):
                    slope, value = both(*(x if axis is None else x.select(axis, i) for x, axis in zip(given, axes)))
                    assert_close((slopes[i], [v[i] for v in values]), (slope, value))

        self.for_each(check, 2)
        self.for_each(check, 2, dtype=torch.complex128)

    def test_vmap_takes_one_call(self):
        with Calls() as calls:
            vmap(vmap(ours.solve, (None, 0)))(definite(5, 3, 3), definite(5, 4, 3, 3))
        self.assertEqual(len(calls.made), 1)

    def test_a_missing_third_derivative_raises(self):
        for function in (ours.det, lambda a: ours.logmh(a).sum()):
            for third in (jacrev, jacfwd):
                with self.assertRaisesRegex(NotImplementedError, "third derivatives"):
                    third(jacrev(jacrev(function)))(definite(2, 2))


class Calls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.made = []

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        if operator.namespace == "teamla":
            self.made.append((operator, arguments))
        return operator(*arguments, **options or {})


class Graphs(TorchCase):
    def test_opcheck_of_each_operator(self):
        function, inputs = all_at_once(2)
        with Calls() as calls:
            with_gradients(function, inputs)
            function(*inputs)
            inputs = leaves(inputs)
            slopes = torch.autograd.grad(loss_of(function)(*inputs), inputs, create_graph=True)
            sum(slope.square().sum() for slope in slopes).backward()
        samples = dict(calls.made)
        registered = {name for name in torch._C._dispatch_get_all_op_names() if name.startswith("teamla::")}
        self.assertEqual({operator.name() for operator in samples}, registered)
        for operator, arguments in samples.items():
            is_public = not any(word in operator.name() for word in ("backward", "second", "further"))
            fresh = [x.detach().clone().requires_grad_(is_public and x.is_floating_point()) if torch.is_tensor(x) else x for x in arguments]
            with self.subTest(operator.name()):
                torch.library.opcheck(operator, tuple(fresh))

    def test_a_traced_graph_computes(self):
        for mode in ("real", "symbolic"):
            graph = make_fx(lambda a: ours.cholesky(a), tracing_mode=mode)(torch.eye(3))
            assert_close(graph(4 * torch.eye(3)), 2 * torch.eye(3))

    @unittest.skipUnless(hasattr(torch.jit, "trace"), "this PyTorch has dropped it")
    def test_torchscripts_tracer(self):
        function, inputs = all_at_once(2)
        traced, others = torch.jit.trace(function, leaves(inputs)), all_at_once(2)[1]
        assert_close(with_gradients(traced, others), with_gradients(function, others))

    def test_compile(self):
        for dtype in (torch.float64, torch.complex128):
            function, inputs = all_at_once(2, dtype=dtype)
            compiled = torch.compile(function, fullgraph=True, backend="aot_eager", dynamic=False)
            assert_close(with_gradients(compiled, inputs), with_gradients(function, inputs))

    def test_the_default_compiler_with_any_size_and_a_failure(self):
        def function(a, b):
            return ours.solve(a, b) + ours.sqrtmh(a) @ ours.cholesky(a) + ours.svd(a).S[..., None]

        compiled = torch.compile(function, fullgraph=True, dynamic=True)
        for shape in [(2, 3, 3), (5, 4, 4)]:
            inputs = definite(*shape), definite(*shape)
            assert_close(with_gradients(compiled, inputs), with_gradients(function, inputs))
        with self.assertRaisesRegex(theirs.LinAlgError, r"matrix \[0\]"):
            compiled(*leaves([0 * inputs[0], inputs[1]]))

    def test_compile_of_a_transform(self):
        def loss(a):
            return ours.logmh(a).sum() + ours.eigh(a)[1].sum() + ours.inv(a).sum() + a.square().sum()

        a = definite(4, 3, 3)
        for slopes in (vmap(grad(loss)), vmap(jacfwd(loss)), hessian(loss)):
            assert_close(torch.compile(slopes, fullgraph=True, backend="aot_eager")(a), slopes(a))

    def test_export_with_any_batch(self):
        function, inputs = all_at_once(4)
        model = type("Model", (torch.nn.Module,), {"forward": lambda _, given: function(*given)})()
        batch = torch.export.Dim("batch", min=4)
        shapes = tuple({x.shape.index(4): batch} for x in inputs)
        stored = io.BytesIO()
        torch.export.save(torch.export.export(model, (inputs,), dynamic_shapes=(shapes,)), stored)
        stored.seek(0)
        loaded, others = torch.export.load(stored).module(), all_at_once(7)[1]
        assert_close(with_gradients(lambda *x: loaded(x), others), with_gradients(function, others))

    def test_meta_tensors(self):
        for dtype in (torch.float64, torch.complex128):
            function, inputs = all_at_once(2, dtype=dtype)
            both = inputs, [x.to("meta") for x in inputs]
            self.assertEqual(*([(r.shape, r.stride(), r.dtype) for r in function(*given)] for given in both))


if __name__ == "__main__":
    unittest.main()
