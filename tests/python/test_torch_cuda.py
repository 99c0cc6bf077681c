"""teamla.torch's operators for CUDA, under `simulate`.

PyTorch's CUDA build does not run there. So each operator that autograd calls for CPU tensors is run by its kernel for
CUDA instead, on CPU tensors that lie in managed memory and claim to be CUDA's.
"""

import os
import unittest
from ctypes import CDLL, byref, c_char, c_size_t, c_void_p
from math import prod
from types import SimpleNamespace
from unittest.mock import patch

os.environ["TEAMLA_DEVICE"] = "host"

import torch
from support import as_tuple, one_nan
from torch._subclasses import FakeTensorMode
from torch_support import TorchCase, definite, general, leaves, loss_of, normal, ours

import teamla
from teamla.torch._operators import Operator

N = 9
driver, context, stream = CDLL("libcuda.so.1"), c_void_p(), c_void_p()
assert not driver.cuDevicePrimaryCtxRetain(byref(context), 0) and not driver.cuCtxPushCurrent_v2(context)
assert not driver.cuStreamCreate(byref(stream), 1)  # which keeps order with no other


class Managed(torch.Tensor):
    """Its memory is never freed."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    is_cuda = True

    def get_device(self):
        return 0

    def detach(self):
        return self

    def new_empty(self, shape, *, dtype):
        address, size = c_void_p(), (prod(shape) + 1) * dtype.itemsize
        assert not driver.cuMemAllocManaged(byref(address), c_size_t(size), 1)
        memory = torch.frombuffer((c_char * size).from_address(address.value), dtype=dtype)
        return memory.fill_(-77)[1:].view(shape).as_subclass(Managed)


def managed(array):
    """With the same strides."""
    span = 1 + sum((n - 1) * s for n, s in zip(array.shape, array.stride())) if array.numel() else 0
    memory = Managed.new_empty(None, (span,), dtype=array.dtype).copy_(array.as_strided((span,), (1,)))
    return memory.as_strided(array.shape, array.stride()).as_subclass(Managed)


def finished(tensor):
    assert type(tensor) is Managed and not driver.cuStreamSynchronize(stream)
    return tensor.numpy().copy()


compute = Operator._compute


def by_cuda(operator, arrays, arguments):
    if isinstance(arrays[0], Managed):
        return compute(operator, arrays, arguments)
    moved = [managed(x.detach()) if isinstance(x, torch.Tensor) else x for x in arguments]
    return [*map(finished, as_tuple(operator._op._op_dk(torch._C.DispatchKey.CUDA, *moved)))]


def derivatives(function, inputs, order):
    inputs = leaves(inputs)
    found = [*as_tuple(function(*inputs))]
    loss = loss_of(lambda: tuple(found))()
    for left in reversed(range(order)):
        gradients = torch.autograd.grad(loss, inputs, create_graph=left > 0)
        found, loss = [*found, *gradients], sum(g.sin().sum() for g in gradients)
    return [one_nan(tensor.detach().numpy()) for tensor in found]


class Kernels(TorchCase):
    def setUp(self):
        super().setUp()
        current = patch("torch.cuda.current_stream", lambda device: SimpleNamespace(cuda_stream=stream.value))
        self.enterContext(current)

    def assert_as_on_the_cpu(self, function, inputs, order=1):
        with patch.object(Operator, "_compute", by_cuda):
            found = derivatives(function, inputs, order)
        for actual, expected in zip(found, derivatives(function, inputs, order), strict=True):
            self.assertEqual((actual.shape, actual.dtype), (expected.shape, expected.dtype))
            self.assertTrue(actual.tobytes() == expected.tobytes(), f"{actual}\nis not\n{expected}")

    def test_results_and_gradients(self):
        self.for_each(lambda function, _, inputs: self.assert_as_on_the_cpu(function, inputs), 2, n=N)

    def test_complex(self):
        self.assert_as_on_the_cpu(ours.inv, (general(2, N, N, dtype=torch.complex128),))

    def test_what_goes_through_the_host(self):
        singular, tall = general(2, N, N) / 6, normal(2, N + 2, N)
        singular[1, 3], tall[1, :, 3] = 0, 0
        self.assert_as_on_the_cpu(ours.det, (singular,), order=2)
        self.assert_as_on_the_cpu(ours.logmh, (definite(2, N, N),), order=2)
        self.assert_as_on_the_cpu(lambda a, b: ours.lstsq(a, b)[0], (tall, normal(2, N + 2, 2)))

    def test_a_loss_may_leave_failed_matrices_out(self):
        a = definite(3, N, N)
        a[1:, 3] = a[1:, :, 3] = 0
        self.assert_as_on_the_cpu(lambda a: ours.cholesky_ex(a).L[:2], (a,))
        self.assert_as_on_the_cpu(lambda a: ours.slogdet(a).logabsdet[:2], (a,))
        with patch.object(Operator, "_compute", by_cuda), self.assertRaisesRegex(ours.LinAlgError, r"\[1\], and 1 more"):
            ours.cholesky(a)

    def test_tensors_go_to_the_other_front_ends_too(self):
        a, b = general(2, N, N), normal(2, N, 2)
        x = teamla.LU(managed(a.mT), check=False).solve(managed(b))
        self.assertTrue((x == -77).all())
        self.assertEqual(finished(x).tobytes(), teamla.LU(a.mT.numpy()).solve(b.numpy()).tobytes())

    def test_a_lazy_conjugate_is_refused_there(self):
        with self.assertRaisesRegex(ValueError, "resolve_conj"):
            teamla.LU(managed(general(N, N, dtype=torch.complex128)).conj().as_subclass(Managed))


class FakeTensors(unittest.TestCase):
    def test_arguments_and_results_are_those_of_cuda(self):
        with FakeTensorMode():
            a, b = torch.empty(4, 5, 3, device="cuda"), torch.empty(4, 5, 2, device="cuda")
            results = *ours.lstsq(a, b), ours.svdvals(a, driver="gesvdj")
            self.assertEqual([r.shape for r in results], [(4, 3, 2), (4, 2), (0,), (0,), (4, 3)])
            self.assertTrue(all(r.is_cuda for r in results))
            with self.assertRaisesRegex(RuntimeError, "A is on cuda:0, but B is on cpu"):
                ours.lstsq(a, torch.empty(4, 5, 2))
            with self.assertRaisesRegex(RuntimeError, "driver must be"):
                ours.svdvals(a, driver="gelsd")


if __name__ == "__main__":
    unittest.main()
