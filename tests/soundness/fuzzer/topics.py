"""What the fuzzer writes about. A new form or domain is one line here.

Each line is a sort and a template. In a template, `$` and a letter is a hole:

    n number        i whole number   v vector         m matrix           r relation     d domain
    p number that is likely random   b end of a range c constant         e exponent     s size
    a sequence of numbers            w of vectors     f function of a number            g of a vector
    x variable that is a number      o comparison     k, t, u bound names: one whole and two real
    y bound name in the domain `$d`  h bound member of a set           q bound sequence of sizes

So is `$` and a word in braces:

    set, convex     a set, a convex set               point, points      a member of a set, a sequence of them
    law, prior      a law on numbers, on a set        simplex            a point of one
    table, loss     maps to numbers, of one point, and of a point and a number
    kernel          a map from numbers to priors      grid, fs, gs       sequences of a, f and g
    filtration      one                               info               what a mean can be given
    curve           a map from numbers to matrices

The sort `!` is a domain in which the topic always has a variable. A capital is a hole inside the
binder, and a digit repeats the hole of that position.
"""

_COMMON = """
    d real
    d real
    d [0, oo)
    d (0, oo)
    d [0, 1]
    d [-1, 1]
    d int
    d int [0, oo)
    n $n + $n
    n $n - $n
    n $n*$n
    n -$n
    i $i + 1
    i $i - $i
    i $i*$i
    r $n $o $n
    r $n $o $n
    r $n $o $c
    r $n $o 0
    r $n == $1
"""
_TOPICS = {
    "algebra": """
        d (-oo, 0]
        d (0, 1)
        d [1, 3]
        n $n/$n
        n $n**$e
        n $n**$e
        n $n**2
        n sqrt($n)
        n exp($n)
        n log($n)
        n log($n, $n)
        n Abs($n)
    """,
    "pieces": """
        d [-2, 2]
        n Abs($n)
        n relu($n)
        n step($n)
        n sign($n)
        n Max($n, $n)
        n Min($n, $n, $n)
        n $n/$n
        i floor($n)
        i ceil($n)
        i step($n)
    """,
    "special": """
        d (0, 1)
        d int [1, oo)
        n sin($n)
        n cos($n)
        n tan($n)
        n asin($n)
        n acos($n)
        n atan($n)
        n sinh($n)
        n cosh($n)
        n tanh($n)
        n erf($n)
        n erfc($n)
        n Phi($n)
        n phi($n)
        n gamma($n)
        n factorial($i)
        n binomial($i, $i)
        n binomial($n, $n)
    """,
    "logic": """
        d int [0, 2]
        d int [1, $i]
        d [0, $n]
        n 1/$n
        n sqrt($n)
        r $r and $r
        r $r or $r
        r $r or $r or $r
        r not $r
        r not $r or $r
        r $r or not $1
        r $n $o $n $o $n
        r All($R, ($y, '$d'))
        r All($R, ($y, '$d'))
        r All($R, ($k, 'int [$i, $i]'))
        r Exists($R, ($y, '$d'))
        r Exists($R, ($k, 'int [$i, $i]'))
        r defined($n)
    """,
    "empty": """
        d [$n, $n]
        d ($n, $n)
        d [$n, oo)
        d (-oo, $n)
        d int [$n, $n]
        d int ($c, $c)
        d vector($n)
        d psd($i)
        d seq($i, $i, [0, $n])
        d random([$n, $c])
        d iid($i, [0, 1])
        d gaussian($i)
        d function(real, lipschitz($n))
        d function(real, smooth($n))
        d function(real, strongly_convex($n), smooth($n))
        n log($n)
        n 1/$n
        r All($R, ($y, '$d'))
        r Exists($R, ($y, '$d'))
    """,
    "hollow": """
        d simplex($n)
        d convex_set($i)
        d law([$n, $n])
        d law(int [$n, $n])
        d map([$n, $n], real)
        d map(real, [0, $n])
        d random(Bernoulli($n))
        d random(Uniform($n, $n))
        d iid($i, Normal(0, $n))
        d function([0, $n], convex)
        d function(real, increasing, strongly_convex($n))
        d seq(1, $i, random([0, $n]))
        n $f($n)
        n Sup($N, ($y, '$d'))
        r All($R, ($y, '$d'))
        r Exists($R, ($y, '$d'))
    """,
    "sums": """
        d int [1, oo)
        d int [-1, 3]
        n Sum($N, ($k, $i, $i))
        n Sum($N, ($k, 1, $i))
        n Product($N, ($k, $i, $i))
        n Sum($N, ($k, $i, oo))
        n $n/$n
        n $n**$i
        r All($R, ($k, 'int [$i, $i]'))
        r All($R, ($k, 'int [$c, oo)'))
    """,
    "sequences": """
        d seq(0, $s, real)
        d seq(1, $s, [0, oo))
        d seq(0, 3, int)
        d seq($i, $i, [0, 1])
        d seq(0, oo, real)
        d seq(0, 2, vector($s))
        n $a[$i]
        n $a[$i]
        n $a[$x]
        v $w[$i]
        n norm($v)
        n Sum($N, ($k, $i, $i))
        r All($R, ($k, 'int [0, $i]'))
        r All($R, ($y, '$d'))
    """,
    "derivatives": """
        d (0, 1)
        n Diff($N, ($t, $n))
        n Diff($N, ($t, $c))
        n Diff($N, ($t, $x))
        n Diff($n, $x)
        n $n**$e
        n Abs($n)
        n 1/$n
    """,
    "limits": """
        d (0, 1)
        n Limit($N, ($t, $b))
        n Integral($N, ($t, $b, $b))
        n exp($n)
        n 1/$n
        n $n**$e
        n log($n)
        n atan($n)
    """,
    "normal": """
        d gaussian(1)
        d gaussian($s)
        d (0, 1]
        n Expect($N, ($t, Normal($n, $n)))
        n Expect($N, ($t, Normal(0, 1)))
        n Expect($N, (($t, $u), Normal2($c, $c, $n)))
        n Expect($p)
        n dot($v, $v)
        n exp($n)
        n $n**$e
        n step($n)
    """,
    "random": """
        d random([0, 1])
        d random([-1, 1])
        d random(int [0, 2])
        d random(real)
        d random((0, oo))
        n Expect($p)
        n Expect($p*$p)
        n Var($p)
        n Prob($p $o $n)
        n Prob($r)
        r $p $o $p
        r $p $o $p
        r $r or $r
        r independent($p, $p)
        r Prob($r) == 1
        r All($R, ($y, '$d'))
    """,
    "copies": """
        d iid($s, [0, 1])
        d iid(2, int [-1, 1])
        d iid(2, vector($s))
        d random(vector($s))
        d random([0, 1])
        n $a[$i]
        n $a[1]
        v $w[$i]
        n Expect($p)
        n Var($p)
        v Expect($v)
        n dot($v, $v)
        n Sum($N, ($k, 1, $s))
        r independent($a, $p)
        r independent($v, $v)
    """,
    "vectors": """
        d vector($s)
        d vector($s)
        d matrix($s, $s)
        n dot($v, $v)
        n norm($v)
        n $v[$i]
        n ($v).T @ $v
        v $v + $v
        v $v - $v
        v $n*$v
        v $v/$n
        v $m @ $v
        v hadamard($v, $v)
        v Abs($v)
        v $v**$e
        v Sum($V, ($k, $i, $i))
        r $v == $v
        r $v == $1
        r $v != 0
        r $s == $s
    """,
    "matrices": """
        d matrix($s, $s)
        d symmetric($s)
        d psd($s)
        d pd($s)
        d map(real, symmetric($s))
        n trace($m)
        n det($m)
        n opnorm($m)
        n fronorm($m)
        n smin($m)
        n smax($m)
        n lmin($m)
        n lmax($m)
        n $m[$i, $i]
        m $m + $m
        m $m - $m
        m $n*$m
        m $m @ $m
        m ($m).T
        m inv($m)
        m ${curve}($n)
        m $m**$e
        m $m**($i + 1)
        m hadamard($m, $m)
        m $v @ ($v).T
        m eye($s)
        m eye($i)
        m Sum($M, ($k, $i, $i))
        m Sum($M, ($k, 1, $i))
        m Integral($M, ($t, $b, $b))
        m Limit($M, ($t, $b))
        r $m == $m
        r $m == $1
        r $s == $s
    """,
    "broadcasts": """
        ! vector(2 - 1)
        ! vector($s)
        d vector($s)
        d int [0, 2]
        n dim($v)
        n norm($v)
        n 0/$n
        v Max($v, $v)
        v Min($n, $v)
        v $v*$v
        v ones($i)
        v If($r, $n, $v)
        v If($r, $v, 0)
        v Sum($V, ($k, $i, $i))
        r $v == $n
        r defined($v)
        r All($R, ($y, '$d'))
        r Exists($R, ($y, '$d'))
    """,
    "functions": """
        d function(real)
        d function(real, convex)
        d function(real, lipschitz(1))
        d function(real, smooth(2))
        d function(real, strongly_convex(1), smooth(2))
        d function(vector($s))
        d function(vector($s), convex, smooth(1))
        d function(vector($s), lipschitz(2))
        d vector($s)
        n $f($n)
        n grad($f, $n)
        n $g($v)
        v grad($g, $v)
        v If($x != 0, grad($g, $v/$1), $v)
        v $v - $v
        n dot($v, $v)
        r $v == $1
        r All($R, ($y, '$d'))
    """,
    "classes": """
        d function(real, concave)
        d function(real, increasing)
        d function(real, decreasing, convex)
        d function(real, differentiable)
        d function([0, 1], convex)
        d function([0, oo), concave, increasing)
        d function((0, oo), differentiable, lipschitz(1))
        d seq(1, $s, function(real, convex))
        d map(real, real)
        d map([0, 1], [0, 1])
        d map(int, int [0, 2])
        n $f($n)
        n $f($n)
        n ${fs}[$i]($n)
        n grad($f, $n)
        n grad(${fs}[$i], $n)
        n Diff($f($t), ($t, $n))
        n Integral($f($t), ($t, $c, $c))
        f Map($N, ($t, 'real'))
        f Map($N, ($t, '[0, 1]'))
        r belongs($f, 'function(real, convex)')
        r belongs($f, 'function(real, increasing)')
        r All($R, ($y, '$d'))
    """,
    "choices": """
        d int [-1, 2]
        n If($r, $n, $n)
        n If($n $o $c, $n, $n)
        n If($x != 0, 1/$1, $n)
        i Indicator($r)
        n Indicator($n $o $n)
        n Sum($N, ($k, $i, $i), where=$R)
        n Sum($N, ($k, 0, 2), where=$k $o $i)
        n Product($N, ($k, $i, $i), where=$k $o $N)
        n 1/$n
        n log($n)
        r $r and $r
        r $r or $r
        r not $r
        r defined($n)
        r Exists($R, ($k, 'int [$i, $i]'))
    """,
    "extremes": """
        d int [0, 2]
        d (0, 1)
        d seq(1, $s, real)
        n Max($N, ($k, $i, $i))
        n Max($N, ($k, 1, $s))
        n Min($N, ($k, 0, 2))
        n Min($N, ($k, $i, $i), where=$R)
        n Sup($N, ($y, '$d'))
        n Inf($N, ($y, '$d'))
        n Sup($N, ($k, 'int [0, 2]'), where=$k $o $N)
        n $a[$i]
        n 1/$n
        r defined($n)
        r Exists($R, ($y, '$d'))
    """,
    "sets": """
        ! set
        ! map(${set}, [0, 1])
        d set
        d ${set}
        d ${set}
        d map(${set}, real)
        d map(${set}, real, [-1, 1])
        d map(${set}, random([0, 1]))
        d random(${set})
        d seq(1, $s, ${set})
        n ${table}(${point})
        n ${table}(${point})
        n ${loss}(${point}, $n)
        n Sup($N, ($h, '${set}'))
        n Sup(${table}($h), ($h, '${set}'))
        n Inf(${table}($h)*$N, ($h, '${set}'))
        n Inf($N, ($h, '${set}'), where=$R)
        n Expect($p)
        point ${points}[$i]
        point If($r, ${point}, ${point})
        table Map($N, ($h, '${set}'))
        r ${point} == ${point}
        r ${point} != ${point}
        r All($R, ($h, '${set}'))
        r Exists($R, ($h, '${set}'))
    """,
    "priors": """
        ! set
        ! law(${set})
        ! map(${set}, [0, 1])
        d law(${set})
        d law(${set})
        d ${set}
        d map(real, law(${set}))
        d random(${prior})
        d iid($s, ${prior})
        d random(law(${set}))
        n ${table}(${point})
        n Expect($N, ($h, ${prior}))
        n Expect(${table}($h)*$N, ($h, ${prior}))
        n Var(${table}($h), ($h, ${prior}))
        n Prob($R, ($h, ${prior}))
        n density(${prior}, ${prior}, ${point})
        n KL(${prior}, ${prior})
        n entropy(${prior})
        n Expect($p)
        n log($n)
        point ${points}[$i]
        prior ${kernel}($n)
        r ${point} == ${point}
        r defined($n)
    """,
    "laws": """
        d law([0, 1])
        d law(int [0, 2])
        d law(real)
        d simplex($s)
        d random(${law})
        d iid($s, ${law})
        n Expect($N, ($t, ${law}))
        n Expect($t*$N, ($t, ${law}))
        n Var($N, ($t, ${law}))
        n Prob($t $o $N, ($t, ${law}))
        n KL(${law}, ${law})
        n KL($v, $v)
        n density(${law}, ${law}, $n)
        n entropy(${law})
        n entropy(${simplex})
        n ${simplex}[$i]
        n $a[$i]
        n Expect($p)
        n 1/$n
        law Rademacher
        law ${law}
        law Bernoulli($n)
        law Bernoulli(1/2)
        law Uniform($c, $n)
        law Normal($n, $c)
        law Categorical(${simplex})
        r defined($n)
    """,
    "conditions": """
        ! filtration
        ! random([-1, 1])
        d random([0, 1])
        d random(int [0, 2])
        d random(real)
        d seq(0, 2, random([-1, 1]))
        d seq(1, $s, random(real))
        n Expect($p, given=${info})
        n Expect($p*$p, given=${info})
        n Var($p, given=${info})
        n Prob($p $o $n, given=${info})
        n Expect($p)
        n Cov($p, $p)
        n $a[$i]
        n Sum($N, ($k, 0, 1))
        info ${filtration}[$i]
        info ${filtration}[0]
        info $p
        info (${filtration}[$i], $p)
        info $a[$i:$i]
        r known($p, ${info})
        r known($p, ${info})
        r independent($p, ${info})
        r $p $o $p
        r All($R, ($k, 'int [0, 2]'))
        r All($R, ($y, '$d'))
    """,
    "information": """
        ! random(int [0, 2])
        d random(int [0, 1])
        d random([0, 1])
        d iid(2, int [0, 1])
        n entropy(($p,))
        n entropy(($p, $p))
        n entropy($p, given=$p)
        n information($p, $p)
        n information($p, $p, given=$p)
        n $a[$i]
        n Prob($p == $n)
        r independent($p, $p)
        r known($p, $p)
    """,
    "families": """
        ! seq(1, $s, random([0, 1]))
        d seq(0, 2, random(real))
        d seq(0, oo, random([-1, 1]))
        d seq(1, 2, seq(1, $s, real))
        d seq(1, $s, random(vector(2)))
        d iid($s, [-1, 1])
        d random(int [1, 2])
        d random(seq(1, 2, [0, 1]))
        n $a[$i]
        n $a[$i]
        n ${grid}[$i][$i]
        v $w[$i]
        n Expect($p)
        n Expect($p*$p)
        n Var($p)
        n Sum($N, ($k, 1, $s))
        n Sum($N, ($k, 1, $i))
        n Max($N, ($k, 1, $s))
        a Family($N, ($k, 1, $s))
        a $a[$i:$i]
        r independent($a)
        r independent($a, $p)
        r independent($p, $p, $p)
        r All($R, ($k, 'int [1, $s]'))
    """,
    "iterated": """
        ! sizes
        d seq(1, oo, random([-1, 1]))
        d seq(1, oo, real)
        d random([0, 1])
        d int [0, 2]
        n Limsup($N, ($q, $i, $a))
        n Limsup($N/$q[1], ($q, 1, $a))
        n Limsup(Prob($P > $c), ($q, $i, $a))
        n $a[$i]
        n $a[$a[1]]
        n $n/$a[1]
        n Abs($n)
        a Family($I, ($k, 1, oo))
        r Vanishes($P, ($q, $i))
        r Vanishes($P/$q[$i], ($q, 1))
        r Tight($P, ($q, $i))
        r All($R, ($q, 'sizes'))
    """,
    "almost everywhere": """
        ! map(real, real)
        d function(real, convex)
        d map([0, 1], real)
        d random(Normal(0, 1))
        n $f($n)
        n Indicator($n == $c)
        n Diff($f($t), ($t, $n))
        n Diff(Map($N, ($t, 'real'))($u), ($u, $n))
        n Lebesgue($N, ($t, $b, $b))
        n Lebesgue($N, ($t, 0, 1))
        f Map($N, ($t, 'real'))
        r null($f)
        r continuous($f)
        r Exists($R, ($y, '$d'))
    """,
    "geometry": """
        ! vector($s)
        d convex_set($s)
        d convex_set($s)
        d ${convex}
        d simplex($s)
        d function(${convex}, convex)
        d seq(1, 2, function(vector($s), convex))
        d gaussian($s, $s)
        n norm($v, 1)
        n norm($v, oo)
        n norm($v, $e)
        n norm($v)
        n dot($v, $v)
        n $v[$i]
        n $g($v)
        n ${gs}[$i]($v)
        n trace($m)
        i dim($v)
        v proj(${convex}, $v)
        v grad($g, $v)
        v ones($s)
        v $v - $v
        v $n*$v
        v $m @ $v
        v If($r, $v, 0)
        m diag($v)
        r $v == $v
    """,
}


def _forms(lines):
    return [tuple(line.strip().split(" ", 1)) for line in lines.strip().splitlines()]


COMMON = _forms(_COMMON)
TOPICS = {name: _forms(lines) for name, lines in _TOPICS.items()}
