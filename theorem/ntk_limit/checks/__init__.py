"""Numeric cross-checks of each fact and step, on small examples and random networks.

They share no code with the proofs. One that fails fails its node, and none is needed for `certified`.
"""

from .analysis_facts import F7, F8, F9
from .conclusion import THEOREM
from .gaussian_facts import F2, F3, F4
from .network_facts import F1, F5
from .rate import RATE
from .stability import F6
from .step_1_1 import STEP_1_1
from .step_2_1 import STEP_2_1
from .step_2_2 import STEP_2_2
from .step_3_1 import STEP_3_1
from .step_4_1 import STEP_4_1

CHECKS = {
    **{"F1": F1, "F2": F2, "F3": F3, "F4": F4, "F5": F5, "F6": F6, "F7": F7, "F8": F8, "F9": F9},
    **{"1.1": STEP_1_1, "2.1": STEP_2_1, "2.2": STEP_2_2, "3.1": STEP_3_1, "4.1": STEP_4_1},
    **{"theorem": THEOREM, "rate": RATE},
}
