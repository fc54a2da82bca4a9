"""The benchmarks' programs in PyTorch, eager and compiled, on a CUDA device. The simulation kernels also run on a CPU."""
import statistics
import time
import warnings

import torch
import torch.nn.functional as F
import torch_simulation

ELEMENTS = 1 << 28


def weighted_product(x, w, v):
    return x.T @ (w * (x @ v))


def svm(x, y, v):
    h = (1 - y * (x @ v)).clamp(min=0)
    return x.T @ (h * y), (h * h).sum()


def multinomial_hessian(x, p, v):
    q = p * (x @ v)
    return x.T @ (q - p * q.sum(1, keepdim=True))


def k_means(x, c):
    d = (c * c).sum(1) - 2 * (x @ c.T)
    least, nearest = d.min(1, keepdim=True)
    a = (torch.arange(len(c), device=x.device) == nearest).to(x.dtype)
    return a.T @ x, a.sum(0), least.sum()


# With products written as sums, the compiler may fuse them instead of calling cuBLAS. The quicker form counts.
def weighted_product_by_sums(x, w, v):
    return (x * (w * (x * v).sum(1))[:, None]).sum(0)


def svm_by_sums(x, y, v):
    h = (1 - y * (x * v).sum(1)).clamp(min=0)
    return (x * (h * y)[:, None]).sum(0), (h * h).sum()


def random(*shape, dtype=torch.float64):
    return torch.rand(*shape, dtype=dtype, device="cuda") * 2 - 1


def sparse_problem(n, length, m):
    """As in sparse_rows.cpp, with the transpose stored beforehand."""
    edges = torch.arange(length + 1, device="cuda") * n // length
    columns = edges[:-1] + torch.randint(1 << 30, (m, length), device="cuda") % edges.diff()
    offsets = torch.arange(m + 1, device="cuda") * length
    x = torch.sparse_csr_tensor(offsets.int(), columns.flatten().int(), random(m * length), (m, n))
    transposed = x.t().to_sparse_csr()
    return [lambda w, v: transposed @ (w * (x @ v))], (random(m), random(n))


def problem(name, device):
    """The forms of a benchmark's program, of which the first is the usual one, and their arguments. None if it has none."""
    program, *rest = name.split("/")
    if program == "simulation":
        return torch_simulation.problem(device, rest[0], *map(int, rest[1:]))
    if device != "cuda":
        return None
    if program in ("softmax", "layer_norm"):
        kind, n = rest[0], int(rest[1])
        dtype = torch.float64 if kind == "double" else torch.float32
        x = random(n, ELEMENTS // n, dtype=dtype).T if kind == "column_major" else random(ELEMENTS // n, n, dtype=dtype)
        if program == "softmax":
            return [lambda x: torch.softmax(x, 1)], (x,)
        return [lambda x, gain, bias: F.layer_norm(x, gain.shape, gain, bias)], (x, *random(2, n, dtype=dtype).clone())
    if not rest or not rest[0].isdigit():
        return None
    n, *more = map(int, rest)
    m = ELEMENTS // n
    if program == "weighted_product":
        return [weighted_product, weighted_product_by_sums], (random(m, n), random(m), random(n))
    if program == "svm":
        return [svm, svm_by_sums], (random(m, n), random(m), random(n))
    if program == "multinomial_hessian":
        return [multinomial_hessian], (random(m, n), random(m, more[0]), random(n, more[0]))
    if program == "k_means":
        return [k_means], (random(m, n), random(more[0], n))
    if program == "sparse":
        return sparse_problem(n, more[0], (1 << 22) // more[1])
    return None


def milliseconds(work, device):
    wait = getattr(torch, device).synchronize
    times = []
    for _ in range(5):
        wait()
        start = time.perf_counter()
        for _ in range(5):
            work()
        wait()
        times.append((time.perf_counter() - start) * 1e3 / 5)
    return statistics.median(times)


def measure(name, device):
    """Each PyTorch peer's time for the benchmark of that name. A compiled result must agree with the eager one."""
    warnings.simplefilter("ignore")
    found = problem(name, device)
    if found is None:
        return {}
    forms, arguments = found
    expected = forms[0](*arguments)
    times = {"PyTorch": milliseconds(lambda: forms[0](*arguments), device)}
    for form in [] if name.startswith("sparse") else forms:  # The compiler takes no sparse tensors.
        torch.compiler.reset()
        compiled = torch.compile(form, dynamic=False)
        torch.testing.assert_close(compiled(*arguments), expected, rtol=1e-4, atol=1e-4)
        own = milliseconds(lambda: compiled(*arguments), device)
        times["torch.compile"] = min(own, times.get("torch.compile", own))
    return times
