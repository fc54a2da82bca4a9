"""The module that lies in the working directory. The tests of a library that is not installed are skipped."""

import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import kernels
import numpy as np
import pytest

rows, columns = np.indices((13, 5))
sample = (7 * rows + 3 * columns**2) % 11 / 4
from_cxx = np.fromfile("standardised.bin").reshape(13, 5)


def library_named(name):
    """How to make that library's arrays from NumPy's, and back."""
    if name == "numpy":
        return SimpleNamespace(make=np.array, back=np.asarray)
    module = pytest.importorskip(name.split()[0])
    if name == "cupy":
        return SimpleNamespace(make=module.array, back=module.asnumpy)
    if name.startswith("torch"):
        if name == "torch cuda" and not module.cuda.is_available():
            pytest.skip("needs a GPU")
        return SimpleNamespace(make=lambda x: module.tensor(x, device=name.split()[1]), back=lambda x: x.cpu().numpy())
    module.config.update("jax_enable_x64", True)
    return SimpleNamespace(make=module.numpy.array, back=np.asarray)


@pytest.fixture(params=["numpy", "torch cpu", "torch cuda", "cupy", "jax"])
def library(request):
    return library_named(request.param)


@pytest.fixture(params=["numpy", "torch cpu", "torch cuda", "cupy"])
def writable(request):
    return library_named(request.param)


def run_script(text):
    script = "import kernels, numpy as np\n" + textwrap.dedent(text)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_gives_the_bits_of_cxx_in_an_array_of_the_same_kind(library):
    x = library.make(sample)
    y = kernels.standardise(x, 1e-5)
    assert type(y) is type(x) and str(y.device) == str(x.device)
    assert np.array_equal(library.back(y), from_cxx)


def test_cxx_agrees_with_numpy():
    centred = sample - sample.mean(1, keepdims=True)
    assert np.allclose(from_cxx, centred / np.sqrt(sample.var(1, keepdims=True) + 1e-5), rtol=1e-14, atol=1e-15)


def test_derivatives_and_empty_arrays(library):
    X, w = library.make(np.array([[1.0, 2], [3, -1]])), library.make(np.array([1.0, 2]))
    value, dw, db = kernels.slopes(w, 1, X)
    assert (value, library.back(dw).tolist(), db) == (40, [24, 20], 16)
    assert library.back(kernels.curvature(w, db, X, v=w)).tolist() == [16, 18]
    assert library.back(kernels.slopes(w, 1, X[:0])[1]).tolist() == [0, 0]
    assert kernels.standardise(X[:0], 1).shape == (0, 2)


def test_writes_through_strided_views(writable):
    whole = writable.make(np.full((11, 27), 7.0))
    out = whole[1::2, 1::2].T
    assert kernels.standardise(writable.make(sample.T.copy()).T, 1e-5, out=out) is out
    assert np.array_equal(writable.back(out), from_cxx)
    assert (writable.back(whole) == 7).sum() == 11 * 27 - 65


def test_takes_reversed_repeated_and_read_only_arguments():
    assert np.array_equal(kernels.standardise(sample[::-1, ::-1], 1e-5), from_cxx[::-1, ::-1])
    assert np.array_equal(kernels.standardise(np.broadcast_to(sample[0], (3, 5)), 1e-5), from_cxx[[0, 0, 0]])
    assert np.array_equal(kernels.standardise(memoryview(sample), 1e-5), from_cxx)


@pytest.mark.parametrize("name", ["numpy", "cupy"])
def test_a_result_may_be_its_argument_reversed(name):
    library = library_named(name)
    x = library.make(np.tile(sample, (500, 1)))
    kernels.standardise(x[::-1], 1e-5, out=x)
    assert np.array_equal(library.back(x), np.tile(from_cxx, (500, 1))[::-1])


def test_other_types_and_names():
    z = np.array([1 + 2j, 0])
    turned, flags = kernels.step(z, lambda_=1j, n=-3, on=True)
    assert (turned.tolist(), flags.tolist(), flags.dtype) == ([-5 + 1j, -3], [True, False], bool)
    assert kernels.step(z, np.float32(2), np.int64(0), np.False_, out=(z, flags))[0] is z
    assert (z.tolist(), flags.tolist()) == ([2 + 4j, 0], [False, False])
    halved = kernels.halve(np.ones((1, 2, 3), "f2"))
    assert halved.dtype == "f2" and (halved == 0.5).all()


def read_only():
    array = np.zeros((13, 5))
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("x", "out", "error", "message"),
    [
        (sample.astype("f4"), None, TypeError, "'x' must have elements of float64, not float32"),
        (sample.astype(">f8"), None, TypeError, "'x' cannot be passed without a copy: .*byte order"),
        (sample.astype(object), None, TypeError, "'x' cannot be passed without a copy"),
        (np.zeros((13, 5), "f8,i4")["f0"], None, TypeError, "'x' cannot be passed without a copy"),
        (np.frombuffer(bytes(521), offset=1).reshape(13, 5), None, ValueError, "'x' is not aligned"),
        (sample.tolist(), None, TypeError, "'x' must be an array with DLPack, not list"),
        (np.ma.masked_less(sample, 1), None, TypeError, "'x' has a mask"),
        (None, None, TypeError, "'x' must be an array with DLPack, not NoneType"),
        (sample[0], None, ValueError, "'x' must have rank 2, not 1"),
        (sample, np.zeros((5, 13)), ValueError, r".*'y' of shape \(5, 13\)"),
        (sample, np.zeros((13, 5), int), TypeError, "'y' must have elements of float64, not int64"),
        (sample, read_only(), ValueError, "'y' is read-only"),
        (sample, np.lib.stride_tricks.as_strided(np.zeros(5), (13, 5), (0, 8)), ValueError, ".*share memory"),
        (sample, (sample, sample), TypeError, "'out' must be a tuple of 1"),
    ],
)
def test_bad_arrays(x, out, error, message):
    with pytest.raises(error, match="^standardise: " + message):
        kernels.standardise(x, 1, out=out)
    assert not isinstance(out, np.ndarray) or not out.any()


def test_bad_numbers_and_indices(library):
    with pytest.raises(TypeError, match="^standardise: 'epsilon' must be a number that fits float64, .* str"):
        kernels.standardise(sample, "small")
    with pytest.raises(TypeError, match="'n' must be a number that fits int8"):
        kernels.step(np.zeros(1, complex), 1, 128, True)
    with pytest.raises(IndexError, match="^pick: .*3"):
        kernels.pick(library.make(np.zeros(3, "f4")), library.make(np.array([0, 3])))


def test_a_result_too_large_for_memory():
    with pytest.raises(MemoryError):
        kernels.standardise(np.broadcast_to(1.0, (2**28, 2**28)), 1)


def test_the_arrays_of_jax_are_read_only():
    x = library_named("jax").make(sample)
    with pytest.raises(ValueError, match="'y' is read-only"):
        kernels.standardise(x, 1, out=x)


def test_jax_may_not_narrow_a_result():
    x, jax = library_named("jax").make(sample), pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", False)
    with pytest.raises(TypeError, match="narrow the result 'y' from float64"):
        kernels.standardise(x, 1)


def test_pytorch_learns_of_a_write():
    torch = pytest.importorskip("torch")
    x = torch.tensor(sample)
    loss = (torch.ones_like(x, requires_grad=True) * x).sum()
    kernels.standardise(x, 1, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert np.array_equal(kernels.standardise(torch.tensor(sample), 1e-5, out=torch.tensor(sample)), from_cxx)


def test_refuses_what_pytorch_has_yet_to_do():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="requires a gradient"):
        kernels.standardise(torch.nn.Parameter(torch.tensor(sample)), 1)
    with pytest.raises(ValueError, match="resolve_conj"):
        kernels.step(torch.tensor([1j], dtype=torch.complex128).conj(), 1, 0, True)
    with pytest.raises(ValueError, match="resolve_neg"):
        kernels.standardise(torch.tensor(sample * 1j).conj().imag, 1)
    for unfit in (torch.tensor(sample).to_sparse(), torch.tensor(sample, device="meta")):
        with pytest.raises(TypeError, match="'x' cannot be passed"):
            kernels.standardise(unfit, 1)


def test_refuses_to_mix_the_host_and_a_gpu():
    with pytest.raises(ValueError, match="'y' is in the host's memory and 'x' in the GPU's"):
        kernels.standardise(library_named("cupy").make(sample), 1, out=np.zeros((13, 5)))


@pytest.mark.parametrize("name", ["torch", "cupy", "both"])
def test_is_in_order_on_a_busy_stream(name):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    stream = torch.cuda.Stream()
    x, values = torch.zeros(13, 5, dtype=torch.float64, device="cuda"), torch.tensor(sample, device="cuda")
    with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
        argument = cupy.from_dlpack(x) if name == "cupy" else x
        out = cupy.empty((13, 5)) if name == "both" else None
        kernels.standardise(argument, 1, out=out)
        torch.cuda.synchronize()
        torch.cuda._sleep(400_000_000)
        x.copy_(values)
        y = kernels.standardise(argument, 1e-5, out=out)
        assert stream.query() == (name == "both")
        assert np.array_equal(y.tolist(), from_cxx)


def test_releases_the_interpreter():
    """Without switches by the clock, the other thread gets its turn only if a call lets go."""
    x, go, turns = np.ones((2000, 1000)), threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), turns.append(1)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    go.set()
    for _ in range(1000):
        if not turns:
            kernels.standardise(x, 1, out=x)
    had_turn = bool(turns)
    sys.setswitchinterval(interval)
    assert had_turn


def test_threads_may_call_at_once():
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: kernels.standardise(np.tile(sample, (300, 1)), 1e-5), range(40))
        assert all(np.array_equal(y, np.tile(from_cxx, (300, 1))) for y in results)


def test_a_result_outlives_the_end_of_kokkos_and_a_thread_may_start_that():
    assert "(2, 2)" in run_script("""
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(kernels.standardise, np.ones((2, 2)), 1).result()
        kept = kernels.standardise(np.ones((999, 999)), 1)
        print(first.shape)""")


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="CUDA does not survive a fork")
def test_a_forked_child_may_call():
    assert "0" in run_script("""
        import os, warnings
        warnings.simplefilter("ignore")
        x = np.random.rand(999, 999)
        before = kernels.standardise(x, 1)
        if os.fork() == 0:
            os._exit(not np.array_equal(kernels.standardise(x, 1), before))
        assert np.array_equal(kernels.standardise(x, 1), before)
        print(os.waitstatus_to_exitcode(os.wait()[1]))""")


def test_the_process_may_end_during_a_call():
    assert "end" in run_script("""
        import threading, time
        def work(x):
            while True:
                kernels.standardise(x, 1, out=x)
        threading.Thread(target=work, args=[np.ones((999, 999))], daemon=True).start()
        time.sleep(2)
        print("end")""")


@pytest.mark.parametrize("name", ["numpy", "cupy"])
def test_the_process_ends_cleanly_after_a_gemm(name):
    pytest.importorskip(name)
    assert "True" in run_script(f"""
        import {name} as library
        print((kernels.multiply(library.ones((900, 600)), library.ones((600, 500))) == 600).all())
        kernels.weft_release_pool()""")


def test_two_modules_have_a_kokkos_each(tmp_path):
    shutil.copy(kernels.__file__, tmp_path)
    assert "True" in run_script(f"""
        import sys
        sys.path.append({str(tmp_path.parent)!r})
        from {tmp_path.name} import kernels as other
        x = np.random.rand(999, 999)
        print(other is not kernels and np.array_equal(kernels.standardise(x, 1), other.standardise(x, 1)))""")


def test_the_stub_types_a_call(tmp_path):
    api = pytest.importorskip("mypy.api")
    shutil.copy(Path(kernels.__file__).with_name("kernels.pyi"), tmp_path)
    (tmp_path / "use.py").write_text("""import kernels, numpy as np
value, dw, db = kernels.slopes(np.ones(2), 1, np.ones((2, 2)))
print(dw.T)
kernels.standardise(np.ones((2, 2)), "small")""")
    report = api.run(["--strict", f"--cache-dir={tmp_path}", str(tmp_path / "use.py")])[0]
    assert "use.py:4: error: Argument 2" in report and "Found 1 error" in report
