"""Which random variables a search may tie together: any two that are not said to be independent."""

from __future__ import annotations

from itertools import combinations

from proofkit.language import Claim
from proofkit.language.domains import Copies, Gaussian, Random
from proofkit.language.tree import free_names, op_of, walk


class Couplings:
    def __init__(self, claim: Claim) -> None:
        self.domains = {name: domain for name, domain in claim.variables if isinstance(domain, Random)}
        facts = (node for given in claim.given for node in walk(given) if op_of(node) == "independent")
        self.groups = [free_names(fact) & self.domains.keys() for fact in facts]
        self.tables = [name for name, domain in self.domains.items() if type(domain) is Random]

    def may_tie(self, one: str, other: str) -> bool:
        return one != other and not any({one, other} <= group for group in self.groups)

    @property
    def possible(self) -> bool:
        return any(self.may_tie(*pair) for pair in combinations(self.domains, 2))

    def ties(self, turn: int) -> dict[str, str]:
        """For some variables, the one that each is tied to. Different turns take different partners."""
        ties: dict[str, str] = {}
        for name, domain in self.domains.items():
            earlier = list(self.domains)[: list(self.domains).index(name)]
            if isinstance(domain, Gaussian):
                partners = [other for other in earlier if isinstance(self.domains[other], Gaussian)]
            elif isinstance(domain, Copies):
                partners = [other for other in earlier if isinstance(self.domains[other], Copies)]
                partners += self.tables[:1] * all(self.may_tie(name, other) for other in self.tables)
            else:
                partners = [other for other, own in self.domains.items() if isinstance(own, Gaussian)]
            allowed = [
                other
                for other in partners
                if other not in ties
                and all(self.may_tie(name, tied) for tied in (other, *(k for k in ties if ties[k] == other)))
            ]
            if allowed and name not in ties.values():
                ties[name] = allowed[turn % len(allowed)]
        return ties

    def coins(self, merged: bool) -> dict[str, int]:
        """For each table that some independence names, the independent coin that it reads."""
        coins: dict[str, int] = {}
        for name in (name for name in self.tables if any(name in group for group in self.groups)):
            taken = {coin for other, coin in coins.items() if not (merged and self.may_tie(name, other))}
            coins[name] = next(coin for coin in range(len(coins) + 1) if coin not in taken)
        return coins

    @property
    def only_pairwise(self) -> bool:
        """Whether three tables are independent in pairs alone, as two coins and their parity are."""
        return len(self.coins(merged=False)) == 3 and all(len(group) < 3 for group in self.groups)
