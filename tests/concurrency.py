"""For `.ci/release`: first fits, with nothing compiled yet, in forked processes and in threads at once."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import rulesure as rs

table = rs.read_table(sys.argv[1])
X, y = table.drop("diagnosis"), table["diagnosis"]


def fingerprint(seed):
    return rs.CertifiedClassifier(random_state=seed).fit(X, y).model_.fingerprint


fork = multiprocessing.get_context("fork")
with fork.Pool(2) as before, ThreadPoolExecutor(4) as threads:
    cold = before.map_async(fingerprint, range(4))
    expected = list(threads.map(fingerprint, range(4)))
    assert cold.get(600) == expected
with fork.Pool(2) as after:
    assert after.map_async(fingerprint, range(4)).get(600) == expected
print("ok: forks and threads")
