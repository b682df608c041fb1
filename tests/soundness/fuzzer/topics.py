"""What the fuzzer writes about. A new form or domain is one line here.

Each line is a sort and a template. In a template, `$` and a letter is a hole:

    n number        i whole number   v vector         m matrix           r relation     d domain
    p number that is likely random   b end of a range c constant         e exponent     s size
    a sequence of numbers            w of vectors     f function of a number            g of a vector
    x variable that is a number      o comparison     k, t, u bound names: one whole and two real
    y bound name in the domain `$d`

A capital is a hole inside the binder, and a digit repeats the hole of that position.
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
        m $m**$e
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
        v $v - $v
        n dot($v, $v)
        r All($R, ($y, '$d'))
    """,
}


def _forms(lines):
    return [tuple(line.strip().split(" ", 1)) for line in lines.strip().splitlines()]


COMMON = _forms(_COMMON)
TOPICS = {name: _forms(lines) for name, lines in _TOPICS.items()}
