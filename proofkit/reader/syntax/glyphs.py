"""What kind of sign each command of LaTeX and its usual packages prints."""

from __future__ import annotations

from proofkit.formats.latex.tokens import commands


def _spelt(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


SPELLINGS = _spelt(
    {
        r"\le": r"\leq \leqslant \leqq ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
        r"\ne": r"\neq ≠",
        "<": r"\lt",
        ">": r"\gt",
        ":=": r"\coloneqq \coloneq \colonequals \triangleq \doteq \defeq \eqdef ≔ ≜",
        "=:": r"\eqqcolon \equalscolon",
        r"\lesssim": r"≲ \lessapprox",
        r"\gtrsim": r"≳ \gtrapprox",
        r"\preceq": r"\preccurlyeq ⪯",
        r"\succeq": r"\succcurlyeq ⪰",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\gets": r"\leftarrow ←",
        r"\implies": r"\Rightarrow \Longrightarrow \therefore ⇒ ⟹",
        r"\impliedby": r"\Leftarrow \Longleftarrow",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        r"\in": "∈",
        r"\forall": "∀",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "(": r"\lparen",
        ")": r"\rparen",
        r"\langle": r"⟨ \llangle",
        r"\rangle": r"⟩ \rrangle",
        "|": r"\vert",
        r"\|": r"\Vert \parallel ‖",
        ":": r"\colon \vcentcolon",
        "-": "− –",
        "*": r"\ast \star ∗",
        "'": r"\prime ′ ’",
        r"\cdot": r"· ⋅ \cdotp \centerdot \bullet",
        r"\times": "×",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots …",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \mfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\top": r"\intercal ⊤",
        r"\hat": r"\widehat \Hat",
        r"\tilde": r"\widetilde \Tilde",
        r"\bar": r"\overline \Bar \widebar",
        r"\vec": r"\Vec \overrightarrow",
        r"\wedge": r"\land",
        r"\vee": r"\lor",
        r"\neg": r"\lnot",
        r"\setminus": r"\backslash \smallsetminus",
        r"\emptyset": r"\varnothing",
        r"\infty": "∞",
        r"\nabla": "∇",
        r"\partial": "∂",
        r"\sum": "∑",
        r"\left": r"\mleft",
        r"\right": r"\mright",
        "\\\\": r"\cr \newline",
    }
)
GREEK = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi
    Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varPi varSigma varPhi varPsi varOmega"""
)
LETTERS = GREEK | commands("ell hbar imath jmath aleph wp infty emptyset partial nabla # neg")
# Signs that decorate a letter or stand for a gap.
MARKS = commands("top dagger ddagger sharp flat natural bot angle triangle square checkmark % prime") | {"?"}
OPERATORS = commands(
    """sum prod int iint oint bigcup bigcap bigoplus bigotimes bigwedge bigvee max min sup inf lim limsup
    liminf arg log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det dim ker deg
    gcd Pr Re Im"""
)
# Names that authors also type as plain letters.
_AS_OPERATORS = """max min sup inf lim log exp sin cos tan tanh det tr Tr Var var Cov cov KL Pr ln
    argmax argmin diag sign sgn"""
_ABBREVIATIONS = """II III OPT opt ALG UCB LCB MSE MAE RSS SNR ERM ELBO MMD AUC FDR FDP LHS RHS CVaR VaR
    Err err Reg Rad Lip Ent Vol vol Gap gap dim deg dom len val obj"""
BARE_WORDS = frozenset(_AS_OPERATORS.split())
SHORT_WORDS = BARE_WORDS | frozenset(_ABBREVIATIONS.split())
ACCENTS = commands("hat tilde bar vec dot ddot check breve acute grave underline mathring widecheck")
FONTS = _spelt(
    {
        r"\boldsymbol": r"\boldsymbol \mathbf \bm \pmb \bold \mathbold \mathbfit \bf \boldmath \Bf",
        r"\mathbb": r"\mathbb \mathbbm \mathds \Bbb \mathbbold \vmathbb \mathbbmss",
        r"\mathcal": r"\mathcal \cal",
        r"\mathscr": r"\mathscr \EuScript \mathpzc \euscr",
        r"\mathfrak": r"\mathfrak \frak",
        r"\mathrm": r"\mathrm \rm \mathsf \sf \mathtt \tt \operatorname \operatornamewithlimits \sc",
        r"\mathit": r"\mathit \it \mathnormal",
    }
)
FONT_SWITCHES = commands("bf cal rm sf tt it sc boldmath")
TEXT = commands(
    "text mbox hbox textrm textup textnormal textit textbf textsf texttt textsc textsl textmd emph"
    " condition ac acs"
)
COMPARISONS = {"=": "==", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
DEFINING = frozenset((":=", "=:", r"\gets"))
RELATIONS = {*COMPARISONS, *DEFINING} | commands(
    """approx sim simeq equiv lesssim gtrsim asymp ll gg prec preceq succ succeq subset subseteq subsetneq
    supset supseteq supsetneq in notin ni to mapsto propto cong perp leftrightarrow downarrow uparrow
    nearrow searrow rightharpoonup hookrightarrow rightsquigarrow leadsto nleq ngeq nsubseteq models vdash
    longmapsto nmid nless ngtr lneq gneq lneqq gneqq lessgtr gtrless nsim npreceq nsucceq sqsubseteq"""
)
KINDS = {
    **dict.fromkeys(RELATIONS, "RELATION"),
    **dict.fromkeys(commands("implies impliedby iff"), "LOGIC"),
    **dict.fromkeys(commands("forall exists nexists because"), "PROSE"),
    **dict.fromkeys(("+", "-", r"\pm", r"\mp"), "SIGN"),
    **dict.fromkeys((r"\cdot", r"\times", "*", "/", r"\div"), "TIMES"),
    **dict.fromkeys(commands("circ odot otimes oslash boxtimes diamond ominus bigtriangleup"), "TIMES"),
    **dict.fromkeys(commands("cup cap setminus wedge vee oplus sqcup uplus amalg mod bmod pmod"), "JOIN"),
    **dict.fromkeys((",", ";", ":", r"\mid"), "COMMA"),
    **dict.fromkeys(("(", "[", r"\{", r"\langle", r"\lfloor", r"\lceil", r"\llbracket"), "OPEN"),
    **dict.fromkeys((")", "]", r"\}", r"\rangle", r"\rfloor", r"\rceil", r"\rrbracket"), "CLOSE"),
    **dict.fromkeys(("|", r"\|"), "BAR"),
    **dict.fromkeys((r"\quad", r"\qquad"), "GAP"),
    **dict.fromkeys(("'", "!"), "SUFFIX"),
    **dict.fromkeys(LETTERS, "LETTER"),
    **dict.fromkeys(OPERATORS, "WORD"),
    **dict.fromkeys(MARKS, "MARK"),
    r"\dots": "DOTS",
    ".": "STOP",
    "&": "COLUMN",
}
KNOWN = {*KINDS, *ACCENTS} | commands("frac binom sqrt")
SIZES = frozenset(
    rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | commands("left right middle")
INVISIBLE = {" ", "~", "$", "\\ "} | commands(
    """, ; : ! > ( ) par limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle enskip enspace
    thinspace negthinspace medspace thickspace mathopen mathclose mathop mathbin mathrel mathord mathpunct
    mathinner hiderel ensuremath boxed smash mathclap mathllap mathrlap lefteqn shoveleft shoveright
    smashoperator cramped mathsmaller mathlarger vcenter MoveEqLeft footnotemark hline sffamily numberthis
    blacksquare nobreakspace cancel bcancel xcancel"""
)
# Commands of common packages that put their arguments between brackets.
FENCES = {
    r"\norm": (r"\|", r"\|"),
    r"\abs": ("|", "|"),
    r"\set": (r"\{", r"\}"),
    r"\Set": (r"\{", r"\}"),
    r"\braket": (r"\langle", r"\rangle"),
    r"\del": ("(", ")"),
    r"\sbr": ("[", "]"),
    r"\cbr": (r"\{", r"\}"),
}
