"""The exact top 20 by WRAcc, of up to 3 columns and 10 bins, beside pysubgroup and alone.

Run: python benchmarks/top_rules.py DATA [--peers PYTHON]

DATA holds crx, german, spambase and adult as .csv.gz files, in any subfolder, with the target last. PYTHON is the
interpreter of another environment, made with: pip install pysubgroup==0.9.0 "numpy<2" numba
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import best_time, load, print_table

import rulesure as rs

OPTIONS = {"k": 20, "max_rule_length": 3, "max_bins": 10, "time_limit": None}
BESIDE_PEER = ("crx", "german")  # on the larger tables pysubgroup exhausts memory
ALONE = ("spambase", "adult")
PEER_SEARCHES = ("Apriori()", "Apriori(use_numba=False)", "DFS()")
PEER_SECONDS, PEER_BYTES = 120, 6 * 2**30

# The peer gets each term as a ready column of booleans, and only its search is timed.
PEER = """
import json, resource, sys, time
import numpy as np, pandas as pd, pysubgroup as ps
resource.setrlimit(resource.RLIMIT_DATA, ({limit}, {limit}))
saved = np.load(sys.argv[1])
frame = pd.DataFrame(saved["covers"]).add_prefix("term")
terms = [ps.EqualitySelector(name, True) for name in frame]
frame = frame.copy().assign(target=saved["wanted"])
for selectors in terms[:5], terms:  # the first run warms up
    task = ps.SubgroupDiscoveryTask(
        frame, ps.BinaryTarget("target", True), selectors, ps.WRAccQF(), result_set_size=20, depth=3
    )
    start = time.perf_counter()
    result = ps.{search}.execute(task)
print(json.dumps([time.perf_counter() - start, max(entry[0] for entry in result.results)]))
"""

ONCE = """
import resource, sys, rulesure as rs
table = rs.read_table(sys.argv[1])
rs.top_rules(table[:, :-1], table[:, -1], **{options})
if sys.platform == "linux":  # where ru_maxrss starts from the parent's
    print(int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) * 1024)
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def find(folder, name):
    return next(folder.rglob(f"{name}.csv.gz"))


def timed(X, y, **options):
    """The result, and the time from the data frame to the rules."""
    search = partial(rs.top_rules, X, y, **OPTIONS, **options)
    return search(), best_time(search)


def run_peer(python, search, path):
    """Seconds and the best score, or None if it ran out of time or memory."""
    command = [python, "-c", PEER.format(search=search, limit=PEER_BYTES), path]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PEER_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    if done.returncode and "MemoryError" not in done.stderr:
        sys.exit(done.stderr)
    return None if done.returncode else json.loads(done.stdout.splitlines()[-1])


def beside_peer(folder, python):
    rows = [["table", "terms", "pysubgroup's search", "its s", "rulesure, s", "ratio", "its best", "our best"]]
    for name in BESIDE_PEER:
        X, y = load(find(folder, name))
        best, ours = timed(X, y, n_jobs=1)
        terms = tuple(rs.Rule(term, best.target_class) for term in rs.list_terms(X, y, max_bins=10))
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "terms.npz")
            np.savez(path, covers=best.to_model().replace(rules=terms).cover(X), wanted=y == best.target_class)
            for search in PEER_SEARCHES:
                figures = ["gave up", f"{ours:.3g}", "", ""]
                if peer := run_peer(python, search, path):
                    figures = [f"{peer[0]:.3g}", f"{ours:.3g}", f"{peer[0] / ours:,.0f}x", f"{peer[1]:.9f}"]
                rows.append([name, len(terms), search, *figures, f"{best[0].score:.9f}"])
    print_table(rows[0], rows[1:])


def alone(folder):
    """A new process reads the file and searches once, with the kernels already on disk."""
    rows = [["table", "terms", "search, s", "new process, s", "its peak MB", "best"]]
    for name in ALONE:
        X, y = load(find(folder, name))
        best, seconds = timed(X, y)
        start = time.perf_counter()
        peak = (
            int(subprocess.check_output([sys.executable, "-c", ONCE.format(options=OPTIONS), find(folder, name)]))
            // 10**6
        )
        whole = time.perf_counter() - start
        rows.append([name, len(rs.list_terms(X, y)), f"{seconds:.3g}", f"{whole:.3g}", peak, f"{best[0].score:.9f}"])
    print_table(rows[0], rows[1:])


def by_search(folder):
    criteria = ("wracc", "entropy", "sqrt", "fisher")
    rows = [["table", "search", *(f"{criterion}, s" for criterion in criteria)]]
    for name in ALONE:
        X, y = load(find(folder, name))
        for search in "exact", "kora", "beam":
            rows.append([name, search, *(f"{timed(X, y, search=search, criterion=c)[1]:.3g}" for c in criteria)])
    print_table(rows[0], rows[1:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", metavar="PYTHON", help="an interpreter that has pysubgroup")
    arguments = parser.parse_args()
    if arguments.peers:
        beside_peer(arguments.data, arguments.peers)
    alone(arguments.data)
    by_search(arguments.data)
