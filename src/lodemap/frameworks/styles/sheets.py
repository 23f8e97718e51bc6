"""The classes in CSS, SCSS and Less. A CSS library would misread the comments and holes of the other two."""

import re
import sys
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.styles.mentions import How, Mention, Passage, Styling
from lodemap.frameworks.values import HOLE

_MOST_SELECTORS: Final = 200
_STRING: Final = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_INTERPOLATION: Final = r"[#@]\{(?:[^{}]|\{[^{}]*+\})*+\}|\{\{[^{}]*+\}\}"
_OPAQUE: Final = rf"""\\.|{_STRING}|url\([^"'()]*+\)|{_INTERPOLATION}"""
_COMMENT: Final = re.compile(rf"{_OPAQUE}|(/\*.*?(?:\*/|\Z)|//[^\n]*|\{{%[^\n]*?%\}})", re.DOTALL)
_STATEMENT: Final = re.compile(rf"\s*+((?:{_OPAQUE}|[^{{}};])*+)([{{}};]|\Z)", re.DOTALL)
_ESCAPE: Final = re.compile(r"\\(?:([0-9a-fA-F]{1,6}) ?|(.))")
_NAME: Final = rf"(?!\d)(?:\\[0-9a-fA-F]{{1,6}} ?|\\.|[\w\-{HOLE}])+"
_CLASS: Final = re.compile(
    rf"""\[class([~^*$|]?)=\s*["']?\s*([\w-]+)[^\[\]]*\]|\[[^\[\]]*\]|\\.|{_STRING}|\.({_NAME})"""
)
_SELECTOR: Final = re.compile(r"(?:\\.|\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\]|[^,])++")
_SUFFIX: Final = re.compile(rf"&((?:\\.|[\w\-{HOLE}])+)")
_LAST_CLASS: Final = re.compile(rf"\.{_NAME}$")
_PIERCING: Final = re.compile(r":(?:global|deep|slotted)\((?:[^()]|\([^()]*+\))*+\)")
_PIERCING_REST: Final = re.compile(r":global(?!\()|::?(?:v|ng)-deep|>>>|/deep/")
_HIGHLIGHTED: Final = re.compile(r"\.(?:highlight|codehilite|chroma|hljs|token)(?![\w-])")
_LESS_MIXIN: Final = re.compile(r"[.#][\w-]+\s*\(")
_LESS_EXTEND: Final = re.compile(r":extend\([^)]*\)")
_IMPORT: Final = re.compile(r"""@(?:import|use|forward)\b""")
_IMPORTED: Final = re.compile(r"""["']([^"']+)["']|url\(([^"')]+)\)""")
_COMPOSES: Final = re.compile(r"composes\s*:\s*([\w\s-]+?)(?:\s+from\s+(\S+))?\s*")
_ATTRIBUTE_TESTS: Final = {"^": "{}" + HOLE, "|": "{}" + HOLE, "$": HOLE + "{}", "*": HOLE + "{}" + HOLE}


def read_sheet(passage: Passage, scope: str, found: Styling) -> list[tuple[str, int]]:
    """Add a stylesheet's classes, and return what it imports, with the lines."""
    text = _COMMENT.sub(lambda one: re.sub(r"[^\n]", " ", one[0]) if one[1] else one[0], passage.text)
    around: list[list[str]] = [[""]]
    imports = []
    for statement in _STATEMENT.finditer(text):
        words = re.sub(_INTERPOLATION, HOLE, statement[1].replace("#{&}", "&")).rstrip()
        line = passage.line_at(statement.start(1))
        if statement[2] == "{":
            found.mentions.extend(_defined(words, around[-1], passage.path, line, scope))
            around.append(_nested(words, around[-1]))
        elif _IMPORT.match(words):
            named = _IMPORTED.findall(words.partition(" with")[0])
            imports += [(quoted or bare, line) for quoted, bare in named]
        elif words.startswith(("@tailwind", "@unocss")):
            found.outside.append(Gap(passage.path, line, "utility classes"))
        else:
            found.mentions.extend(
                Mention(name, How.EXTENDED, passage.path, line) for name in _extended(words)
            )
        if statement[2] == "}" and len(around) > 1:
            around.pop()
    if len(around) > 1:
        found.gaps.append(Gap(passage.path, passage.line_at(len(text.rstrip())), "a block is not closed"))
    return imports


def classes_in(selector: str) -> Iterator[tuple[str, int]]:
    """List the classes that a selector names, with their offsets."""
    for one in _CLASS.finditer(selector):
        if one[3]:
            yield _ESCAPE.sub(_unescaped, one[3]), one.start()
        elif one[2]:
            yield _ATTRIBUTE_TESTS.get(one[1], "{}").format(one[2]), one.start()


def _unescaped(escape: re.Match[str]) -> str:
    if escape[2]:
        return escape[2]
    point = int(escape[1], 16)
    return chr(point) if 0 < point <= sys.maxunicode and not 0xD800 <= point < 0xE000 else "\ufffd"


def _selectors(prelude: str) -> list[re.Match[str]]:
    is_rule = not prelude.startswith("@") or prelude.startswith(("@at-root", "@nest", "@scope"))
    return list(_SELECTOR.finditer(prelude)) if is_rule and not _LESS_MIXIN.match(prelude) else []


def _nested(prelude: str, parents: list[str]) -> list[str]:
    """Give the full selectors that `&` stands for inside a block."""
    if prelude.startswith("@mixin") or _LESS_MIXIN.match(prelude):
        return [f".{HOLE}"]
    own = [one[0].strip() for one in _selectors(prelude)]
    full = [one.replace("&", outer) if "&" in one else f"{outer} {one}" for outer in parents for one in own]
    # Only the end of a selector can take a suffix, and a sheet must not be able to make us grow for ever.
    return [one[-400:] for one in full[:_MOST_SELECTORS]] or parents


def _defined(prelude: str, parents: list[str], path: str, line: int, scope: str) -> Iterator[Mention]:
    is_inside_foreign = any(_PIERCING_REST.search(one) or _HIGHLIGHTED.search(one) for one in parents)
    endings = dict.fromkeys(last[0] for one in parents if (last := _LAST_CLASS.search(one)))
    for match in _selectors(prelude):
        selector = match[0]
        pierced = [range(*one.span()) for one in _PIERCING.finditer(selector)]
        pierced += [range(one.start(), len(selector)) for one in _PIERCING_REST.finditer(selector)]
        extended = [range(*one.span()) for one in _LESS_EXTEND.finditer(selector)]
        suffixed = [
            (name, suffix.start())
            for suffix in _SUFFIX.finditer(selector)
            for ending in endings
            for name, _ in classes_in(ending + suffix[1])
        ]
        for name, offset in (*suffixed, *classes_in(selector)):
            at = line + prelude.count("\n", 0, match.start() + offset)
            if any(offset in span for span in extended):
                yield Mention(name, How.EXTENDED, path, at)
            elif is_inside_foreign or any(offset in span for span in pierced):
                yield Mention(name, How.DEFINED, path, at, is_foreign=True)
            else:
                yield Mention(name, How.DEFINED, path, at, scope, bool(_HIGHLIGHTED.search(selector)))


def _extended(statement: str) -> list[str]:
    if statement.startswith(("@extend", ".", "&:extend")):
        return [name for name, _ in classes_in(statement)]
    if statement.startswith("@apply"):
        return statement.split()[1:]
    return composed[1].split() if (composed := _COMPOSES.fullmatch(statement)) else []
