"""Attack the checker's rules, or its axioms, for a given CPU time. From the repository's root:

python -m tests.soundness.fuzz --minutes 60 --seed 1
"""

import argparse
import random
import signal
import sys
import time
import traceback
from collections import Counter
from itertools import count, cycle

from tests.soundness.axiom_trials import examine
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer.campaign import Scene, Tally
from tests.soundness.fuzzer.holes import FIXES, without
from tests.soundness.fuzzer.shrinking import as_test, failing, shrunk

SCENE_SECONDS = 8  # a single normal form can be endless work too
TRIAL_STEPS = 30_000  # for one statement in one round


class TooSlow(BaseException):
    pass


def _arguments(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=1, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scene", type=int, help="play only this scene of the seed")
    parser.add_argument(
        "--without",
        nargs="*",
        choices=FIXES,
        help="find a false proof for want of each of these fixes, or of all",
    )
    parser.add_argument(
        "--statements", nargs="*", metavar="NAME", help="try these axioms and lemmas, or all, and no rules"
    )
    return parser.parse_args(arguments)


def _play(name, tally, quiet=False):
    """Print what the scene finds. Returns whether that includes a proof that is surely false."""
    scene, findings, false_facts = Scene(name, tally), len(tally.findings), len(tally.false_facts)
    extensions = iter(range(4))

    def give_up(*_):
        if scene.pursuits or next(extensions, None) is None:
            raise TooSlow

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SCENE_SECONDS, SCENE_SECONDS)
    try:
        scene.play()
    except TooSlow:
        tally.counts["scenes cut short"] += 1
    except Exception:  # a fault of the fuzzer or of the checker, which must not end a long run
        tally.counts["scenes that raised"] += 1
        print(f"scene {name} raised:\n{traceback.format_exc(limit=-4)}")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    for case in tally.false_facts[false_facts:]:
        print(f"scene {name} reached a false fact, but no false claim:\n{case}\n")
    if not (found := tally.findings[findings:]):
        return False
    best = max(found, key=lambda finding: finding.certain)
    if not quiet:
        print(f"found in scene {name}, after {time.process_time():.0f} s:\n{as_test(shrunk(best))}")
    return best.certain


def _names(options):
    return (f"{options.seed}/{k}" for k in (count() if options.scene is None else [options.scene]))


def _attack_rules(options, is_over):
    tally, false_proofs = Tally(), 0
    for name in _names(options):
        false_proofs += _play(name, tally)
        if is_over():
            break
    print(f"{tally}\n{false_proofs} scenes with a false proof in {time.process_time():.0f} s")
    return false_proofs


def _find_holes(options, is_over):
    """All are opened at once, to share the work. A find counts if its scene succeeds with only one open."""
    missing, faults = options.without or [*FIXES], 0
    for name in _names(options):
        with without(*missing):
            found = _play(name, tally := Tally(), quiet=True)
        if real := next((f for f in tally.findings if failing(f.case, f.model)), None):
            print(f"scene {name} has a false proof with every fix in:\n{as_test(shrunk(real))}")
            found, faults = False, faults + 1
        for fix in [*missing] * found:
            with without(fix):
                if any(failing(f.case, f.model) for f in tally.findings) and _play(name, Tally()):
                    print(f"That is for want of the fix {fix}.\n")
                    missing.remove(fix)
        if is_over() or not missing:
            break
    print(f"not found in {time.process_time():.0f} s, up to scene {name}: {', '.join(missing) or 'none'}")
    return len(missing) + faults


def _attack_statements(options, is_over):
    names, draw = options.statements or [*statements()], random.Random(options.seed)
    confirmed, false = Counter(dict.fromkeys(names, 0)), {}
    for name in cycle(names):
        found = examine(statements()[name], draw, TRIAL_STEPS)
        confirmed[name] += found.confirmed
        if found.counterexample and false.setdefault(name, found) is found:
            print(f"{name} fails at {found.counterexample}")
        if is_over():
            break
    fewest = ", ".join(f"{name} {number}" for name, number in confirmed.most_common()[:-9:-1])
    print(f"{confirmed.total()} points confirmed; the fewest: {fewest}")
    print(f"{len(false)} of {len(names)} statements failed in {time.process_time():.0f} s")
    return len(false)


def main(arguments=None):
    options = _arguments(arguments)
    attack = _attack_rules if options.without is None else _find_holes
    attack = attack if options.statements is None else _attack_statements
    sys.stdout.reconfigure(line_buffering=True)
    interrupted = []
    for ending in (signal.SIGINT, signal.SIGTERM):  # the run ends after this scene, with its figures
        signal.signal(ending, lambda *_: interrupted.append(True))
    return int(attack(options, lambda: interrupted or time.process_time() > 60 * options.minutes) > 0)


if __name__ == "__main__":
    sys.exit(main())
