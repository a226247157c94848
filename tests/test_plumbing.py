import multiprocessing
import os
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
import twins
from numba.core import caching

import rulesure as rs
from rulesure import _compiled, _progress
from rulesure._atomic import replacing
from rulesure._text import printable, tabulate
from rulesure._threads import Threads
from rulesure.cli.inputs import compile_notice
from rulesure.search import beam


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")

    def fail():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(found, found.read_text()) for found in tmp_path.iterdir()] == [(path, "old")]


def test_a_write_keeps_permissions_and_links(tmp_path):
    path, link = tmp_path / "model.json", tmp_path / "link.json"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
        assert path.read_bytes() == b""
    assert (link.is_symlink(), path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (True, b"new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        with replacing(pipe) as file:
            file.write(b"data")
    assert (received.result(), pipe.is_fifo()) == (b"data", True)


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no/model\.json"), replacing(tmp_path / "no" / "model.json"):
        pass


def test_threads_keep_order_run_together_and_nest():
    threads, meeting = Threads(3), threading.Barrier(3, timeout=30)
    assert sorted(threads.map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]
    assert threads.map(lambda n: sum(threads.map(abs, range(n))), range(30)) == [sum(range(n)) for n in range(30)]
    assert threads.map(abs, []) == []


@pytest.mark.parametrize("stop", [ValueError, KeyboardInterrupt])
def test_an_error_stops_every_thread(stop):
    done = []

    def work(item):
        if item == 3:
            raise stop
        time.sleep(0.002)
        done.append(item)

    with pytest.raises(stop):
        Threads(2).map(work, range(5000))
    assert len(done) < 2500


def test_of_several_errors_the_first_items_is_raised():
    def work(item):
        time.sleep(0.02 if item == slow else 0.005)
        raise ValueError(item)

    for slow in 0, 1:  # noqa: B007
        with pytest.raises(ValueError, match="0"):
            Threads(2).map(work, range(2))


def fingerprint(seed):
    return rs.RuleVotingClassifier(n_jobs=2).fit(*twins.numbers(3000, 3, seed, 20)).model_.fingerprint


def test_fits_from_several_threads(monkeypatch):
    monkeypatch.setattr(beam, "_THREADED_CELLS", 0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fingerprint, range(8))) == list(map(fingerprint, range(8)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_after_a_fit(monkeypatch):
    monkeypatch.setattr(beam, "_THREADED_CELLS", 0)
    expected = fingerprint(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint, [0]).get(60) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_that_polars_would_hang_in_is_refused():
    rs.read_table(twins.THYROID)
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(rs.RulesureError, match="spawn"):
        pool.apply_async(rs.read_table, [twins.THYROID]).get(60)


def test_a_kernel_compiles_with_a_notice_where_no_folder_is_writable(monkeypatch, capsys):
    def refuse(_):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    configured = numba.config.CACHE_DIR
    compiled = _compiled.kernel(double)
    with compile_notice():
        assert compiled(21) == 42
    assert (compiled.stats.cache_path, configured) == (None, numba.config.CACHE_DIR)
    assert capsys.readouterr().err.count("every run will, until NUMBA_CACHE_DIR") == 1


def test_an_edit_to_any_kernel_of_a_folder_renews_its_cache(tmp_path):
    def digest(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        return _compiled._digest_of_kernels.__wrapped__(tmp_path)

    first = digest(caller="import _compiled", callee="import _compiled")
    assert first == digest(plain="x = 1") != digest(callee="import _compiled  # edited")


def test_a_bar_appears_in_a_terminal_only_once_a_job_is_long(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_is_watched", lambda: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for quiet, shown in (1000, False), (0, True):
        monkeypatch.setattr(_progress, "_QUIET_SECONDS", quiet)
        with _progress.progress_bar("Working", 2) as show:
            show(1)
        assert ("Working" in capsys.readouterr().err) == shown


def test_text_stays_text():
    assert printable("é\n\x1b[2J\x9b\u202e") == r"é\n\x1b[2J\x9b\u202e"
    assert tabulate([["年齢", 1], ["a\tb", 100]], "lr") == ["年齢    1", r"a\tb  100"]
