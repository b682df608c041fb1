"""Attack the checker's rules for a given CPU time. From the repository's root:

python -m tests.soundness.fuzz --minutes 60 --seed 1
"""

import argparse
import signal
import sys
import time
import traceback
from contextlib import nullcontext

from tests.soundness.fuzzer.campaign import Scene, Tally
from tests.soundness.fuzzer.holes import FIXES, without
from tests.soundness.fuzzer.shrinking import as_test, shrunk

SCENE_SECONDS = 120  # a single normal form can be endless work too


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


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
    return parser.parse_args(arguments)


def _play(name, tally):
    """Print what the scene finds. Returns whether that includes a proof that is surely false."""
    findings, false_facts = len(tally.findings), len(tally.false_facts)
    signal.setitimer(signal.ITIMER_VIRTUAL, SCENE_SECONDS)
    try:
        Scene(name, tally).play()
    except TooSlow:
        tally.counts["scenes cut short"] += 1
        print(f"scene {name} took too long")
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
    print(f"found at attempt {best.attempts}, after {time.process_time():.0f} s:\n{as_test(shrunk(best))}")
    return best.certain


def main(arguments=None):
    options, tally, false_proofs = _arguments(arguments), Tally(), 0
    signal.signal(signal.SIGVTALRM, _give_up)
    with without(options.without) if options.without else nullcontext():
        for index in range(sys.maxsize) if options.scene is None else [options.scene]:
            false_proofs += _play(f"{options.seed}/{index}", tally)
            sys.stdout.flush()
            if time.process_time() > 60 * options.minutes or (options.without and false_proofs):
                break
    print(f"{tally}\n{false_proofs} scenes with a false proof in {time.process_time():.0f} s")
    return int(false_proofs > 0)


if __name__ == "__main__":
    sys.exit(main())
