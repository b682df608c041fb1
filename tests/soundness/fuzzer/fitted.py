"""Values for the axioms whose premises chance alone does not meet.

Each line is an axiom and a template with the holes of `topics.py`. Some fillings just miss the premises.
A variable that is left out is drawn, or solved for, as usual.
"""

from collections import defaultdict

_LINES = """
    squeeze  f = x -> $c*x**2*sin(1/x); g = x -> Abs($1*x**2*sin(1/x)) + $c*x; a = 0; b = $n
    squeeze  f = x -> $n*exp(x); g = x -> Abs($1)*exp(x) + exp($c*x); a = -oo; b = $n
    squeeze  f = x -> x**2; g = x -> x**2 + $c*x; a = $c; b = 3
    lhopital_zero  f = x -> sin($n*x); g = x -> x; h = x -> $1*cos($1*x); q = x -> sin($1*x)/x; a = 0; b = $c
    lhopital_zero  f = x -> x**2 - $c; g = x -> x; h = x -> 2*x; q = x -> x - $1/x; a = 0; b = $n
    lhopital_infinite  f = x -> $n*x + $c; g = x -> x; h = x -> $1; q = x -> $1 + $2/x; a = -oo; b = $c
    lhopital_infinite  f = x -> log(x); g = x -> 1/x; h = x -> -x; q = x -> x*log(x); a = $c; b = 2
    limit_at_minus_infinity  f = x -> $n*exp($c*x) + $n
    limit_at_minus_infinity  f = x -> atan($c*x) + $n/x; b = $c
    antiderivative  g = x -> $n*x**2 + $n*x; f = x -> 2*$1*x + $2; a = $c; b = 2
    antiderivative  g = x -> -exp(-$c*x); f = x -> $1*exp(-$1*x); a = $b; b = $b
    antiderivative  g = x -> -1/x; f = x -> 1/x**2; a = $c; b = $b
    integral_between  g = x -> $n; f = x -> $1 + x**2; h = x -> $1 + x**2 + Abs($c*x); a = $c; b = $b
    integral_between  g = x -> 0; f = x -> exp(-x**2); h = x -> $c*exp(-x**2); a = $b; b = $b
    series  f = k -> $c/2**k; a = 0; L = 2*$1
    series  f = k -> $c/(k*(k + 1)); a = 1; L = $c
    series  f = k -> (-1)**k*$c**k; a = $i
    series_between  g = k -> 0; f = k -> (1/2)**k; h = k -> $c*(1/2)**k; a = $i
    series_between  g = k -> $c/3**k; f = k -> 1/3**k; h = k -> 1/3**k + 1/2**k; a = $i
    limsup_subadditive  f = m -> 1/m[1]; g = m -> 1/m[1] + $c; h = m -> $c/m[2]; r = $i; n = n
    limsup_subadditive  f = m -> $c; g = m -> $c; h = m -> 1/m[1]; r = $i; n = n
    limsup_outermost  f = m -> $c/m[1]; r = 0; n = n; b = $c; c = $c
    limsup_outermost  f = m -> $c; r = $i; n = n; c = $1
    lebesgue_between  g = x -> $c*x; f = x -> x**2; h = x -> Abs($1*x) + $c; a = $c; b = 3
    lebesgue_dominated  f = x -> $c*x; g = x -> Abs($1*x) + $c; a = $c; b = 3; c = $c
    lebesgue_fundamental  d = 2; g = x -> x**2*ones(2); f = x -> 2*x*ones(2); a = $c; b = $n
    derivative  f = x -> $n*x**2 + $n*sin(x); c = $n
    derivative  f = x -> Abs(x - $c)*(x - $c) + step(x - $c); c = $c
    derivative  f = x -> Max(x*$c, $c*x**2); c = $c; v = $c
    countable_union  f = k -> x -> $c*k*x
    countable_union  f = k -> x -> k/(x - $c)
    gaussian_images  f = x -> y -> x*y + $c; u = k -> $c; v = k -> k; g = g; n = $i
    normal_density_nonnegative  f = z -> (z + $c)**2; m = $n; q = 2
    normal_density_nonnegative  f = z -> exp($c*z) + $c; m = $c; q = $n
"""
TEMPLATES = defaultdict(list)
for _line in _LINES.strip().splitlines():
    _name, _template = _line.split(maxsplit=1)
    TEMPLATES[_name].append(_template)


def fitted(name, grammar):
    """Values for some of the axiom's variables, or for none."""
    if name not in TEMPLATES or grammar.draw.random() < 0.2:
        return {}
    text = grammar.without_randomness().fill(grammar.draw.choice(TEMPLATES[name]), 0)
    return dict(value.split(" = ") for value in text.split("; "))
