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
from contextlib import nullcontext
from itertools import count, cycle

from tests.soundness.axiom_trials import examine
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer.campaign import Scene, Tally
from tests.soundness.fuzzer.holes import FIXES, without
from tests.soundness.fuzzer.shrinking import as_test, shrunk

SCENE_SECONDS = 8  # a single normal form can be endless work too
TRIAL_STEPS = 20_000  # for one statement in one round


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
        "--without", choices=FIXES, help="take out this fix, and stop at the first false proof"
    )
    parser.add_argument(
        "--statements", nargs="*", metavar="NAME", help="try these axioms and lemmas, or all, and no rules"
    )
    return parser.parse_args(arguments)


def _play(name, tally):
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
    print(f"found in scene {name}, after {time.process_time():.0f} s:\n{as_test(shrunk(best))}")
    return best.certain


def _attack_rules(options, is_over):
    tally, false_proofs = Tally(), 0
    with without(options.without) if options.without else nullcontext():
        for index in count() if options.scene is None else [options.scene]:
            false_proofs += _play(f"{options.seed}/{index}", tally)
            sys.stdout.flush()
            if is_over() or (options.without and false_proofs):
                break
    print(f"{tally}\n{false_proofs} scenes with a false proof in {time.process_time():.0f} s")
    return false_proofs


def _attack_statements(options, is_over):
    names, draw = options.statements or [*statements()], random.Random(options.seed)
    confirmed, false = Counter(dict.fromkeys(names, 0)), {}
    for name in cycle(names):
        found = examine(statements()[name], draw, TRIAL_STEPS, 0)
        confirmed[name] += found.confirmed
        if found.counterexample and false.setdefault(name, found) is found:
            print(f"{name} fails at {found.counterexample}", flush=True)
        if is_over():
            break
    fewest = ", ".join(f"{name} {number}" for name, number in confirmed.most_common()[:-9:-1])
    print(f"{confirmed.total()} points confirmed; the fewest: {fewest}")
    print(f"{len(false)} of {len(names)} statements failed in {time.process_time():.0f} s")
    return len(false)


def main(arguments=None):
    options = _arguments(arguments)
    attack = _attack_rules if options.statements is None else _attack_statements
    return int(attack(options, lambda: time.process_time() > 60 * options.minutes) > 0)


if __name__ == "__main__":
    sys.exit(main())
