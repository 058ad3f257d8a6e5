"""A manager's pattern: a regular expression without look-around or back-references.

It is compiled here to an automaton, which the server and the browser both run. So it means the
same in both, and a match takes time in proportion to the text, whatever the pattern.
"""

import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from typing import NamedTuple, NoReturn
from unicodedata import category

from dropturk.base.errors import Refused

MAX_LENGTH = 200
MAX_STEPS = 300
# The last letters that Unicode has assigned lie below this.
LAST_LETTER = 0x40000
END = sys.maxunicode + 1
TOKEN = re.compile(r"\[\^?(?:\\.|[^\\\]])+\]|\(\?:|\{\d+(?:,\d*)?\}|\{,\d+\}|\\.|.", re.S | re.A)
MEMBER = re.compile(r"(\\.|.)(?:-(\\.|.))?", re.S)
REPEATS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}

# A set of characters, as the sorted code points at which membership switches on and off.
Edges = tuple[int, ...]
# Adds a part of the pattern to the automaton, given the state that follows it. Returns its start.
Part = Callable[[int], int]


class Automaton(NamedTuple):
    """A state reads a character of one set, or none if the set is -1. State 0 accepts."""

    sets: list[Edges]
    states: list[tuple[int, list[int]]]
    start: int

    def matches(self, text: str) -> bool:
        @cache
        def step(active: frozenset[int], letter: str) -> frozenset[int]:
            fits = [bisect_right(edges, ord(letter)) % 2 for edges in self.sets]
            states = (self.states[state] for state in active)
            return self.reach(onward[0] for reads, onward in states if reads >= 0 and fits[reads])

        return 0 in reduce(step, text, self.reach([self.start]))

    def reach(self, starts: Iterable[int]) -> frozenset[int]:
        reached, waiting = set(), list(starts)
        while waiting:
            if (state := waiting.pop()) not in reached:
                reached.add(state)
                reads, onward = self.states[state]
                waiting += onward if reads < 0 else []
        return frozenset(reached)


@lru_cache(maxsize=100)
def compile_pattern(pattern: str) -> Automaton:
    """Raises `Refused` with what is wrong. A pattern always has to match the whole text."""
    if len(pattern) > MAX_LENGTH:
        refuse(f"is longer than {MAX_LENGTH} characters")
    compiler = Compiler(TOKEN.findall(pattern))
    whole = compiler.choice(is_outermost=True)
    if compiler.tokens:
        refuse("has a “)” without its “(”")
    start = whole(0)
    return Automaton(compiler.sets, compiler.states, start)


class Compiler:
    """Thompson's construction, by recursive descent."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.sets: list[Edges] = []
        self.states: list[tuple[int, list[int]]] = [(-1, [])]

    def add(self, onward: list[int], reads: int = -1) -> int:
        if len(self.states) > MAX_STEPS:
            refuse("repeats too much. Use smaller counts, or + for any number")
        self.states.append((reads, onward))
        return len(self.states) - 1

    def take(self, *any_of: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in any_of else ""

    def choice(self, is_outermost: bool = False) -> Part:
        options = [self.sequence(is_outermost)]
        while self.take("|"):
            options.append(self.sequence(is_outermost))
        return lambda then: self.add([option(then) for option in options])

    def sequence(self, is_outermost: bool) -> Part:
        parts = []
        if is_outermost:
            self.take("^")
        while self.tokens and self.tokens[0] not in ("|", ")"):
            if is_outermost and self.tokens[:2] in (["$"], ["$", "|"]):
                self.take("$")
            else:
                parts.append(self.repeated(self.atom()))

        def build(then: int) -> int:
            for part in reversed(parts):
                then = part(then)
            return then

        return build

    def atom(self) -> Part:
        if self.take("(", "(?:"):
            group = self.choice()
            if not self.take(")"):
                refuse("has a “(” without its “)”")
            return group
        edges = characters_of(self.tokens.pop(0))
        if edges not in self.sets:
            self.sets.append(edges)
        reads = self.sets.index(edges)
        return lambda then: self.add([then], reads)

    def repeated(self, part: Part) -> Part:
        counts = REPEATS.get(self.tokens[0], self.tokens[0]) if self.tokens else ""
        if not (counts.startswith("{") and counts.endswith("}")):
            return part
        self.tokens.pop(0)
        self.take("?")  # Whether a repeat is lazy makes no difference to a whole match.
        bounds = counts[1:-1].split(",")
        least, most = int(bounds[0] or 0), int(bounds[-1]) if bounds[-1] else None
        if most is not None and most < least:
            refuse(f"counts backwards in {counts}")

        def build(then: int) -> int:
            start = then
            if most is None:
                start = self.add([then])
                self.states[start][1].append(part(start))
            else:
                for _ in range(most - least):
                    start = self.add([part(start), then])
            for _ in range(least):
                start = part(start)
            return start

        return build


def characters_of(token: str) -> Edges:
    if token == ".":
        return (0,)
    if token[0] in "?*+{^$" or token == "[":
        refuse(f"has “{token}” where it cannot be used. Write \\{token[0]} for the character")
    if not token.startswith("["):
        return single(token)
    if "[:" in token[1:]:
        refuse("uses a named class. List the characters, as in [A-Z]")
    is_negated = token.startswith("[^") and token != "[^]"
    spans: list[tuple[int, int]] = []
    for first, last in MEMBER.findall(token[2 if is_negated else 1 : -1]):
        edges = span(first, last) if last else single(first)
        spans += zip(edges[::2], (*edges[1::2], END), strict=False)
    return (0, *union(spans)) if is_negated else union(spans)


def span(first: str, last: str) -> Edges:
    is_class = any(end[1:].isalpha() for end in (first, last))
    if is_class or first[-1] > last[-1]:
        refuse(f"has “{first}-{last}”, which is not a range. Write \\- for a hyphen")
    return ord(first[-1]), ord(last[-1]) + 1


def single(token: str) -> Edges:
    letter = token[-1]
    if token == "\\":
        refuse("ends in a backslash")
    if len(token) == 1 or not letter.isalnum():
        return ord(letter), ord(letter) + 1
    if letter in "DSW":
        return (0, *single(token.lower()))
    if letter not in "dsw":
        refuse(f"uses {token}. Only \\d, \\w, \\s and their capitals are understood")
    return word_characters() if letter == "w" else span("0", "9") if letter == "d" else single(" ")


@cache
def word_characters() -> Edges:
    """Letters, their marks and digits of every script, and the underscore."""
    points = (
        point
        for point in range(LAST_LETTER)
        if category(chr(point))[0] in "LMN" or point == ord("_")
    )
    return union((point, point + 1) for point in points)


def union(spans: Iterable[tuple[int, int]]) -> Edges:
    edges: list[int] = []
    for start, stop in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], stop)
        else:
            edges += start, stop
    return tuple(edges)


def refuse(fault: str) -> NoReturn:
    raise Refused(f"The pattern {fault}.")
