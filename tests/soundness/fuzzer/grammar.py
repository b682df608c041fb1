"""Random terms, relations and domains as text, mostly well typed and now and then not."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache

from tests.soundness.fuzzer.topics import COMMON, TOPICS
from tests.soundness.oracle.kinds import KINDS, is_random, split
from tests.soundness.oracle.syntax import names_in_domain

HOLE = re.compile(r"\$\{?((?<=\{)\w+|\w)\}?")
CONSTANTS = ["0", "0", "1", "1", "1", "2", "2", "3", "(-1)", "(1/2)", "(-1/2)"]
EXPONENTS = ["0", "2", "2", "3", "(-1)", "(-2)", "(1/2)", "(3/2)", "(1/3)"]
COMPARISONS = ["<=", "<=", ">=", ">=", "==", "<", ">", "!="]
# The checker's own fresh names, and those of built-ins, are the likeliest to be confused.
BUILT_IN = ["E", "pi"]
AWKWARD_NAMES = [*BUILT_IN, *BUILT_IN, "j_1", "j_2", "k_1", "X_1"]
VALUES = ("n", "i", "v", "m")
NAMES = {"n": "xyz", "i": "nmk", "v": "vwx", "m": "ABM", "f": "fh", "g": "fh", "point": "hgs"}
# A domain that is a name goes by its first letter.
NAMES |= {"set": "HK", "convex": "CD", "prior": "PQ", "law": "LW", "filtration": "FG"}
NAMED = {letter: sort for sort, of in (("point", "HKPQ"), ("v", "CD")) for letter in of}
SEQUENCES = {"v": "w", "m": "w", "a": "grid", "f": "fs", "g": "gs", "point": "points"}
ALWAYS_WRITTEN = {*VALUES, *"rdpbcesoktuyhq", "law", "info"}  # the others need a variable
# The chance that a hole gets a bound name, whole or not. Most faults of scope need one in an odd place.
BOUND_NAME = {"n": 0.4, "x": 0.5, "i": 0.4, "s": 0.3}
# The worst faults have been where randomness meets a binder.
TOPIC_NAMES = [*TOPICS, *["random"] * 5, "conditions"]
REUSE = 0.35  # the chance that a hole gets an earlier term, so that defined terms grow deep
NESTED = 0.5  # the chance that a term is some binders around one form
BINDERS = {
    sort: [
        form for topic in TOPICS.values() for own, form in topic if own == sort and f"${sort.upper()}" in form
    ]
    for sort in "nvm"
}
MAY_BE_EMPTY = [form for name in ("empty", "hollow") for sort, form in TOPICS[name] if sort == "d"]
SLIP = 0.03  # the chance that a hole gets something of another sort


@cache
def sort_of(domain):
    name, _, parts = split(domain)
    match name:
        case "random":
            return sort_of(parts[0])
        case "seq" | "iid":
            return SEQUENCES.get(sort_of(parts[-1]), "a")
        case "map" | "partial" if sort_of(parts[-1]) == "m":
            return "curve"
        case "map" | "partial" if len(parts) > 2:
            return "loss"
        case "map" if sort_of(parts[1]) == "prior":
            return "kernel"
        case "function" | "map" | "partial":
            return {"v": "g", "point": "table"}.get(sort_of(parts[0]), "f")
        case "vector" | "gaussian" | "simplex" if len(parts) == 1:
            return "n" if parts[0] == "1" else "v"
        case "law":
            return "prior" if sort_of(parts[0]) == "point" else "law"
    plain = {"": "n", "int": "i", "set": "set", "convex_set": "convex", "filtration": "filtration"}
    plain |= {"information": "info", "outcomes": "outcome"}
    return plain.get(name) or ("m" if name in KINDS and parts else NAMED.get(name[0], "n"))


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
    awkward: float = 0  # the chance that a variable gets one of the awkward names
    cast: tuple = ()  # domains that its topics cannot do without

    @staticmethod
    def random(draw, words=frozenset()):
        """One of its topics is likely to have these words."""
        topics = [TOPICS[name] for name in draw.sample(TOPIC_NAMES, draw.choice([1, 2, 2, 2, 3]))]
        if words:
            shared = (len(words & names_in_domain(str(topic))) for topic in TOPICS.values())
            topics[0] = draw.choices([*TOPICS.values()], [6**count for count in shared])[0]
        forms = defaultdict(list)
        for sort, template in COMMON:
            forms[sort].append(template)
        for sort, template in (form for topic in topics for form in topic):
            forms[sort] += [template] * draw.choice([0, 1, 2, 6])
        own = [[template for sort, template in topic if sort == "d"] for topic in topics]
        cast = dict.fromkeys(template for topic in topics for sort, template in topic if sort == "!")
        return Grammar(draw, forms, own, awkward=draw.choice([0, 0, 0.1, 0.1, 0.8]), cast=tuple(cast))

    def declaring(self, variables, favoured=True):
        scope = {**self.scope, **variables}
        return replace(self, scope=scope, favoured=tuple(variables) if favoured else self.favoured)

    def binding(self, variables):
        return replace(self.declaring(variables), bound=(*self.bound, *variables))

    def without_randomness(self):
        return replace(self, scope={name: d for name, d in self.scope.items() if not is_random(d)})

    def variables(self, count, hiding=0.0, cast=()):
        """Declarations, each of which may use those before it. `hiding` is the chance to reuse a name."""
        grammar, declared = self, {}
        pools = (
            self.draw.choice(self.own_domains) if self.draw.random() < 0.75 else () for _ in range(count)
        )
        for templates in (*([template] for template in cast), *pools):
            domain = grammar.domain(templates)
            taken = names_in_domain(" ".join([*declared, *declared.values(), domain]))
            if (name := grammar.name(domain, hiding)) not in taken:
                declared[name] = domain
                grammar = grammar.declaring({name: domain})
        return declared

    def name(self, domain, hiding=0.2):
        if self.scope and self.draw.random() < hiding:
            return self.draw.choice(list(self.scope))
        sort = sort_of(domain)
        usual = "XYZ" if is_random(domain) and sort != "filtration" else NAMES.get(sort, "abc")
        awkward = sort not in ("set", "convex", "prior") and self.draw.random() < self.awkward
        names = AWKWARD_NAMES if awkward else usual
        return self.draw.choice([name for name in names if name not in self.scope] or ["t", "u", "q"])

    def domain(self, templates=()):
        fixed = self.without_randomness()
        possible = fixed.possible(templates, 1) or fixed.possible(self.forms["d"], 1)
        return fixed.fill(self.draw.choice(possible), self.draw.choice([0, 0, 0, 1]))

    def possible(self, templates, depth):
        return [template for template in templates if self._can_fill(template, depth)]

    def write(self, sort, depth):
        draw = self.draw
        if sort in VALUES and draw.random() < SLIP:
            sort = draw.choice("nnivm")
        if sort == "s" and draw.random() < SLIP:
            sort = "n"
        if self.proven and self.proven.get(sort) and draw.random() < REUSE:
            return draw.choice(self.proven[sort][-draw.choice([3, 30]) :])
        if sort == "p":
            random_ones = tuple(name for name, domain in self.scope.items() if is_random(domain))
            return replace(self, favoured=random_ones).write("n", draw.randint(0, depth))
        nests = 0.85 if sort in ("n", "v", "m") else 0.3
        if sort in ("r", "law", "info") or (depth > 0 and draw.random() < nests):
            possible = self.possible(self.forms[sort], depth)
            if possible:
                text = self.fill(draw.choice(possible), max(depth - 1, 0))
                return text if sort == "law" else f"({text})"
        return self._leaf(sort)

    def _can_fill(self, template, depth):
        holes = _holes(template)
        return (depth > 0 or holes.isdisjoint(("r", "law"))) and all(map(self.named, holes - ALWAYS_WRITTEN))

    def named(self, sort):
        if sort == "simplex":
            return [name for name, domain in self.scope.items() if domain.startswith(sort)]
        sorts = ("n", "i") if sort in ("n", "x") else (sort,)
        return [name for name, domain in self.scope.items() if sort_of(domain) in sorts]

    def _leaf(self, sort):
        draw = self.draw
        numbers = [name for name in self.bound if name in self.named("n")]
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
            case "info":
                return draw.choice([*self.named(sort), self.write("p", 0)])
            case "law":
                return draw.choice([*self.named(sort), "Rademacher"])
        names = self.named(sort)
        if (favoured := [name for name in names if name in self.favoured]) and draw.random() < 0.5:
            return draw.choice(favoured)
        if names and (sort not in ("n", "i") or draw.random() < (0.7 if sort == "n" else 0.45)):
            return draw.choice(names)
        if sort == "n":
            # A scene may have no variable that is a number.
            forms = [form for form in self.possible(self.forms["n"], 0) if _takes_no_number(form)]
            return (
                f"({self.fill(draw.choice(forms), 0)})" if forms and draw.random() < 0.5 else self._leaf("c")
            )
        if sort == "m" or (sort == "v" and draw.random() < 0.5):
            return f"{'eye' if sort == 'm' else 'ones'}({self._leaf('s')})"
        return draw.choice(["0", "1", "1", "2", "3"] if sort == "i" else ["(0)", "(1)"])

    def fill(self, template, depth, body=None):
        """`body` writes the term inside a binder, given the grammar there and the sort."""
        holes, texts = _holes(template), []
        domain = self.domain() if "d" in holes else ""
        ranges = {"k": "int", "t": "real", "u": "real", "y": domain, "h": "H", "q": "sizes"}
        bound = {letter: self.name(span, 0.35) for letter, span in ranges.items() if letter in holes}
        inner = self.binding({name: ranges[letter] for letter, name in bound.items()}) if bound else self
        given = {**bound, "d": domain}

        def text(match):
            if (letter := match[1]).isdigit():
                return texts[int(letter) - 1]
            writer, sort = inner if letter[0].isupper() else self, letter.lower()
            is_body = body and letter in ("N", "V", "M")
            texts.append(body(writer, sort) if is_body else given.get(letter) or writer.write(sort, depth))
            return texts[-1]

        return HOLE.sub(text, template)

    def term(self):
        """A sort, and a term of it that is no mere variable if that can be helped."""
        sort = self.any_sort()
        if self.draw.random() < NESTED:
            sort = self.draw.choice([sort] * 6 + ["v", "m"])
            binders = self.possible(BINDERS[sort], 1)
            outer = self.draw.choice(binders)
            inner = self.draw.choice([[], [outer], [outer], [self.draw.choice(binders)]])
            return sort, self._nested([outer, *inner], sort)
        forms = self.possible(self.forms[sort], 1)
        binders = [form for form in forms if f"${sort.upper()}" in form and re.search(r"\$[kt]", form)]
        if binders and self.proven and self.proven.get(sort) and self.draw.random() < 0.5:
            return sort, self._abstracted(
                self.draw.choice(self.proven[sort][-12:]), self.draw.choice(binders)
            )
        depth = self.draw.choice([0, 0, 1, 1, 2])
        return sort, f"({self.fill(self.draw.choice(forms), depth)})" if forms else self.write(sort, 0)

    def _nested(self, binders, sort):
        """Binders of any topic, around one form of this scene that mostly has the outermost name."""
        if binders:
            return f"({self.fill(binders[0], 0, lambda inner, sort: inner._nested(binders[1:], sort))})"
        forms = self.possible([form for form in self.forms[sort] if (sort, form) not in COMMON], 0)
        for _ in range(4):
            text = f"({self.fill(self.draw.choice(forms), 0)})" if forms else self.write(sort, 1)
            if self.bound[0] in re.findall(r"\w+", text):
                break
        return text

    def _abstracted(self, term, binder):
        """Put the bound name for one number in a defined term, and mostly bind it at or from that number."""
        numbers = [
            m for m in re.finditer(r"(?<![\w.])\w+", term) if m[0].isdigit() or m[0] in self.named("n")
        ]
        if not numbers:
            return term
        chosen, name = self.draw.choice(numbers), re.search(r"\$[kt]", binder)[0]
        if self.draw.random() < 0.8:
            binder = re.sub(r"\$[nicxb]", chosen[0], binder, count=1)
        body = term[: chosen.start()] + name + term[chosen.end() :]
        return f"({self.fill(re.sub(r'[$][NVM]', body, binder), 0)})"

    def relation(self):
        return self.write("r", self.draw.choice([1, 1, 2, 2, 3]))

    def hypothesis(self):
        """Now and then quantified whatever the topics are, since only then can a proof choose values."""
        if self.draw.random() < 0.7:
            return self.relation()
        return self.fill(self.draw.choice(["All", "All", "Exists"]) + "($R, ($y, '$d'))", 1)

    def any_sort(self):
        """Numbers, or the arrays that this scene has forms for."""
        return self.draw.choice([sort for sort in "nvm" if self.forms[sort]])


@cache
def _holes(template):
    return {letter.lower() for letter in HOLE.findall(template) if not letter.isdigit()}


@cache
def _takes_no_number(template):
    holes = _holes(template)
    return holes.isdisjoint("np") and bool(holes - ALWAYS_WRITTEN or holes & set("vm"))
