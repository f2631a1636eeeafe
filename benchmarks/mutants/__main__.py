"""python -m benchmarks.mutants [MODULE...]: how many small faults in the model do the tests notice?

One run of the tests notes which lines each reaches. Then each mutant gets a fork of that warm process,
and meets the tests that reach it, quickest first, until one fails. Kills are cached, so a rerun tries
only the rest.
"""

import argparse
import gc
import importlib
import os
import pkgutil
import resource
import signal
import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import Phase, settings

import hitherto.model
from benchmarks.mutants.mutating import mutants_of

ROOT = Path(__file__).resolve().parents[2]
KILLS = Path.home() / ".cache" / "hitherto-bench" / "mutants-killed.txt"
TESTS = [
    "tests/model",
    "tests/store/test_admission.py",
    "tests/store/test_reading.py",
    "tests/store/test_resolution_cases.py",
    "tests/store/test_schema.py",
    "tests/graph/test_rules.py",
]
# A mutant that takes this much more CPU time than its tests should, or this much memory, never ends.
SPARE_SECONDS, MOST_BYTES = 2, 4 * 2**30
KILLED, SURVIVED, NOT_PYTHON, NOT_PLANTED = range(10, 14)


class Hunt:
    """A pytest plugin that takes the place of the usual loop."""

    def __init__(self, modules, killed, seconds):
        self.modules, self.killed, self.seconds = modules, killed, seconds
        self.caches = [each for module in modules for each in _caches_in(module)]
        self.reached, self.cost, self.results = defaultdict(set), {}, []
        self.in_fork = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self):
        settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if self.in_fork and call.excinfo:
            os._exit(KILLED)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        for item in filter(_is_in_memory, session.items):
            self._trace(item)
        if session.testsfailed:
            return True
        print()
        mutants = [mutant for module in self.modules for mutant in mutants_of(module)]
        gc.freeze()
        with KILLS.open("a", buffering=1) as kills:
            for _, of_a_function in groupby(mutants, lambda mutant: id(mutant.function)):
                kills.writelines(f"{mutant.key}\n" for mutant in self._hunt(list(of_a_function)))
        return True

    def _hunt(self, mutants):
        """Try those of one function that are still alive, and give the ones that die."""
        tried = [(mutant, self._fate(mutant)) for mutant in mutants if mutant.key not in self.killed]
        self.results += [(mutant, True) for mutant in mutants if mutant.key in self.killed]
        self.results += [(mutant, fate == KILLED) for mutant, fate in tried if fate != NOT_PYTHON]
        for mutant, fate in tried:
            if fate == SURVIVED:
                print("wording " if mutant.wording else "survived", mutant, flush=True)
        dead = [mutant for mutant, fate in tried if fate == KILLED]
        # If none survives, the planting itself may be what fails the tests.
        if dead and len(dead) == len(tried) and self._fate(replace(dead[0], new=dead[0].old)) != SURVIVED:
            pytest.exit(f"The tests fail with no change, beside {dead[0]}.")
        return dead

    def _run(self, item):
        for cache in self.caches:
            cache.cache_clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)

    def _trace(self, item):
        files, lines = {module.__file__ for module in self.modules}, set()

        def note(frame, event, argument):
            if frame.f_code.co_filename not in files:
                return None
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return note

        started = time.process_time()
        sys.settrace(note)
        self._run(item)
        sys.settrace(None)
        self.cost[item] = time.process_time() - started
        for line in lines:
            self.reached[line].add(item)

    def _tests_for(self, mutant):
        """Those that reach it and fit the time allowed. The model's own tests always run, and run first."""
        reaching = {item for line in mutant.lines for item in self.reached[mutant.module.__file__, line]}
        spent = 0
        for item in sorted(reaching, key=lambda item: (not _is_of_the_model(item), self.cost[item])):
            if _is_of_the_model(item) or (spent := spent + self.cost[item]) <= self.seconds:
                yield item

    def _fate(self, mutant):
        if not (tests := list(self._tests_for(mutant))):
            return SURVIVED
        if (child := os.fork()) == 0:
            ending = NOT_PLANTED
            try:
                self.in_fork = True
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
                mutant.plant()
                for item in tests:
                    signal.setitimer(signal.ITIMER_PROF, SPARE_SECONDS + 2 * self.cost[item])
                    self._run(item)
                ending = SURVIVED
            except SyntaxError:
                ending = NOT_PYTHON
            finally:
                os._exit(ending)
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if ending not in (KILLED, SURVIVED, NOT_PYTHON, -signal.SIGPROF):
            pytest.exit(f"The run of {mutant} ended with status {ending}.")
        return KILLED if ending == -signal.SIGPROF else ending


def _caches_in(module):
    members = list(vars(module).values())
    members += [
        getattr(owner, name, None) for owner in members if type(owner) is type for name in vars(owner)
    ]
    return [member for member in members if hasattr(member, "cache_clear")]


def _is_of_the_model(item):
    return item.nodeid.startswith("tests/model/")


def _is_in_memory(item):
    return "lasting_url" not in item.fixturenames and (
        "url" not in item.fixturenames or item.callspec.params["url"] == "memory"
    )


def _score(results):
    killed = sum(dead for _, dead in results)
    return f"{killed:5} of {len(results):4} {killed / len(results):6.1%}" if results else ""


def main():
    found = pkgutil.walk_packages(hitherto.model.__path__, "hitherto.model.")
    names = [*(module.name.removeprefix("hitherto.") for module in found), "store.admission"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", default=names, help="such as model.timeline")
    parser.add_argument("--afresh", action="store_true", help="forget the kills, as after removing a test")
    parser.add_argument("--seconds", type=float, default=0.3, help="of the store's tests, for each mutant")
    options = parser.parse_args()
    KILLS.parent.mkdir(parents=True, exist_ok=True)
    if options.afresh or not KILLS.exists():
        KILLS.write_text("")
    modules = [importlib.import_module(f"hitherto.{name}") for name in options.modules]
    hunt = Hunt(modules, set(KILLS.read_text().split()), options.seconds)
    os.chdir(ROOT)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    quiet = ["-qqs", "-p", "no:cacheprovider", "-p", "no:unraisableexception", "-p", "no:logging"]
    if status := pytest.main([*quiet, *TESTS], [hunt]):
        return status
    for module in modules:
        if score := _score([result for result in hunt.results if result[0].module is module]):
            print(f"{module.__name__:32}{score}")
    print(f"{'all':32}{_score(hunt.results)}")
    print(f"{'all but wording':32}{_score([result for result in hunt.results if not result[0].wording])}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
