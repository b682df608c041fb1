"""Random terms, relations and domains as text, mostly well typed and now and then not."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

from tests.soundness.fuzzer.topics import COMMON, TOPICS
from tests.soundness.oracle.domains import RANDOM, split

HOLE = re.compile(r"\$(\w)")
CONSTANTS = ["0", "0", "1", "1", "1", "2", "2", "3", "(-1)", "(1/2)", "(-1/2)"]
EXPONENTS = ["0", "2", "2", "3", "(-1)", "(-2)", "(1/2)", "(3/2)", "(1/3)"]
COMPARISONS = ["<=", "<=", ">=", ">=", "==", "<", ">", "!="]
# The checker's own fresh names, and those of built-ins, are the likeliest to be confused.
BUILT_IN = ["E", "pi"]
AWKWARD_NAMES = [*BUILT_IN, "j_1", "j_2", "k_1", "X_1"]
NAMES = {"n": "xyz", "i": "nmk", "v": "vwx", "m": "ABC", "a": "ab", "w": "ab", "f": "fh", "g": "fh"}
ONLY_VARIABLES = set("awfgx")
# The chance that a hole gets a bound name, whole or not. Most faults of scope need one in an odd place.
BOUND_NAME = {"n": 0.4, "x": 0.5, "i": 0.4, "s": 0.3}
TOPIC_NAMES = [*TOPICS, "random", "random"]  # the worst faults have been where randomness meets a binder
REUSE = 0.35  # the chance that a hole gets an earlier term, so that defined terms grow deep
SLIP = 0.03  # the chance that a hole gets something of another sort


@cache
def sort_of(domain):
    name, _, parts = split(domain)
    if name == "random":
        return sort_of(parts[0])
    if name in ("seq", "iid"):
        return "w" if sort_of(parts[-1]) in "vm" else "a"
    if name == "function":
        return "g" if sort_of(parts[0]) == "v" else "f"
    if name in ("vector", "gaussian"):
        return "n" if parts[0] == "1" else "v"
    return {"": "n", "int": "i"}.get(name, "m")


def is_random(domain):
    return domain.startswith(RANDOM)


@dataclass(frozen=True)
class Grammar:
    """A scene has only some forms of a few topics, so that these meet and nest often."""

    draw: object
    forms: dict
    own_domains: list  # for each topic, the domains that it is about
    sizes: tuple = ("2",)
    scope: dict = field(default_factory=dict)
    favoured: tuple = ()
    bound: tuple = ()
    proven: dict | None = None  # for each sort, terms that the checker has taken to be defined

    @staticmethod
    def random(draw):
        topics = [TOPICS[name] for name in draw.sample(TOPIC_NAMES, draw.choice([1, 2, 2, 2, 3]))]
        forms = {sort: [] for sort in "dnivmr"}
        for sort, template in COMMON:
            forms[sort].append(template)
        for sort, template in (form for topic in topics for form in topic):
            forms[sort] += [template] * draw.choice([0, 1, 2, 6])
        own = [[template for sort, template in topic if sort == "d"] for topic in topics]
        return Grammar(draw, forms, own)

    def declaring(self, variables, favoured=True):
        scope = {**self.scope, **variables}
        return replace(self, scope=scope, favoured=tuple(variables) if favoured else self.favoured)

    def binding(self, variables):
        return replace(self.declaring(variables), bound=(*self.bound, *variables))

    def without_randomness(self):
        return replace(self, scope={name: d for name, d in self.scope.items() if not is_random(d)})

    def variables(self, count, hiding=0.0):
        """Declarations, each of which may use those before it. `hiding` is the chance to reuse a name."""
        grammar, declared = self, {}
        for _ in range(count):
            own = self.draw.random() < 0.75
            domain = grammar.domain(self.draw.choice(self.own_domains) if own else None)
            if (name := grammar.name(domain, hiding)) not in declared:
                declared[name] = domain
                grammar = grammar.declaring({name: domain})
        return declared

    def name(self, domain, hiding=0.2):
        if self.scope and self.draw.random() < hiding:
            return self.draw.choice(list(self.scope))
        usual = "XYZ" if is_random(domain) else NAMES[sort_of(domain)]
        names = AWKWARD_NAMES if self.draw.random() < 0.12 else usual
        return self.draw.choice([name for name in names if name not in self.scope] or ["t", "u", "q"])

    def domain(self, templates=None):
        template = self.draw.choice(templates or self.forms["d"])
        return self.without_randomness().fill(template, self.draw.choice([0, 0, 0, 1]))

    def write(self, sort, depth):
        draw = self.draw
        if sort in "nivm" and draw.random() < SLIP:
            sort = draw.choice("nnivm")
        if sort == "s" and draw.random() < SLIP:
            sort = "n"
        if self.proven and self.proven.get(sort) and draw.random() < REUSE:
            return draw.choice(self.proven[sort][-draw.choice([3, 30]) :])
        if sort == "p":
            random_ones = tuple(name for name, domain in self.scope.items() if is_random(domain))
            return replace(self, favoured=random_ones).write("n", draw.randint(0, depth))
        if sort == "r" or (sort in "nivm" and depth > 0 and draw.random() < (0.3 if sort == "i" else 0.85)):
            possible = [form for form in self.forms[sort] if self._can_fill(form, depth)]
            if possible:
                return f"({self.fill(draw.choice(possible), max(depth - 1, 0))})"
        return self._leaf(sort)

    def _can_fill(self, template, depth):
        holes = _holes(template)
        return (depth > 0 or "r" not in holes) and all(map(self._named, holes & ONLY_VARIABLES))

    def _named(self, sort):
        sorts = "ni" if sort in "nx" else sort
        return [name for name, domain in self.scope.items() if sort_of(domain) in sorts]

    def _leaf(self, sort):
        draw = self.draw
        numbers = [name for name in self.bound if name in self._named("n")]
        if numbers and draw.random() < BOUND_NAME.get(sort, 0):
            return draw.choice(numbers)
        match sort:
            case "c":
                if (hidden := [name for name in BUILT_IN if name in self.scope]) and draw.random() < 0.5:
                    return f"builtin.{draw.choice(hidden)}"
                return draw.choice(BUILT_IN if draw.random() < 0.05 else CONSTANTS)
            case "o":
                return draw.choice(COMPARISONS)
            case "s":
                return draw.choice([*self.sizes, *self.sizes[:1] * 3])
            case "e":
                return draw.choice(EXPONENTS) if draw.random() < 0.65 else self._leaf("n")
            case "b":
                return draw.choice(["oo", "-oo", "0", self._leaf("n"), self._leaf("c")])
        names = self._named(sort)
        if (favoured := [name for name in names if name in self.favoured]) and draw.random() < 0.5:
            return draw.choice(favoured)
        if names and (sort not in "ni" or draw.random() < (0.7 if sort == "n" else 0.45)):
            return draw.choice(names)
        if sort == "n":
            # A scene may have no variable that is a number.
            forms = [
                form for form in self.forms["n"] if _holes(form) & set("vmawfg") and "n" not in _holes(form)
            ]
            forms = [form for form in forms if self._can_fill(form, 0)]
            return (
                f"({self.fill(draw.choice(forms), 0)})" if forms and draw.random() < 0.5 else self._leaf("c")
            )
        if sort == "m":
            return f"eye({self._leaf('s')})"
        return draw.choice(["0", "1", "1", "2", "3"] if sort == "i" else ["(0)", "(1)"])

    def fill(self, template, depth):
        holes, texts = _holes(template), []
        domain = self.domain() if "d" in holes else ""
        ranges = {"k": "int", "t": "real", "u": "real", "y": domain}
        bound = {letter: self.name(ranges[letter], 0.35) for letter in "ktuy" if letter in holes}
        inner = self.binding({name: ranges[letter] for letter, name in bound.items()}) if bound else self
        given = {**bound, "d": domain}

        def text(match):
            if (letter := match[1]).isdigit():
                return texts[int(letter) - 1]
            texts.append(
                given.get(letter) or (inner if letter.isupper() else self).write(letter.lower(), depth)
            )
            return texts[-1]

        return HOLE.sub(text, template)

    def term(self):
        """A sort, and a term of it that is no mere variable if that can be helped."""
        sort = self.any_sort()
        forms = [form for form in self.forms[sort] if self._can_fill(form, 1)]
        binders = [form for form in forms if f"${sort.upper()}" in form]
        if binders and self.proven and self.proven.get(sort) and self.draw.random() < 0.5:
            return sort, self._abstracted(
                self.draw.choice(self.proven[sort][-12:]), self.draw.choice(binders)
            )
        depth = self.draw.choice([0, 0, 1, 1, 2])
        return sort, f"({self.fill(self.draw.choice(forms), depth)})" if forms else self.write(sort, 0)

    def _abstracted(self, term, binder):
        """Put the bound name for one number in a defined term, and mostly bind it at or from that number."""
        numbers = [
            m for m in re.finditer(r"(?<![\w.])\w+", term) if m[0].isdigit() or m[0] in self._named("n")
        ]
        if not numbers:
            return term
        chosen, name = self.draw.choice(numbers), re.search(r"\$[kt]", binder)[0]
        if self.draw.random() < 0.8:
            binder = re.sub(r"\$[nicxb]", chosen[0], binder, count=1)
        body = term[: chosen.start()] + name + term[chosen.end() :]
        return f"({self.fill(re.sub(r'[$][A-Z]', body, binder), 0)})"

    def relation(self):
        return self.write("r", self.draw.choice([1, 1, 2, 2, 3]))

    def any_sort(self):
        """Numbers, or the arrays that this scene has forms for."""
        return self.draw.choice([sort for sort in "nvm" if self.forms[sort]])


@cache
def _holes(template):
    return {letter.lower() for letter in HOLE.findall(template)}
