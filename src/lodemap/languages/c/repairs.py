"""Rewriting, at equal length, what would derail the parser: mostly the uses of macros."""

import re
from typing import Final

from lodemap.languages.c.heads import Heads
from lodemap.languages.c.preprocessor import Preprocessed
from lodemap.languages.c.tokens import MACRO_NAME, Scanner


def _pattern(*parts: bytes) -> re.Pattern[bytes]:
    return re.compile(b"".join(parts).replace(b"<macro>", MACRO_NAME))


_ATTRIBUTE: Final = _pattern(rb"(?:__attribute__|__declspec|__pragma|_Pragma|__asm_*(?:\s+\w+)?)\s*\(")
_DELIMITER: Final = _pattern(rb"[{};(]")
_STATEMENT_MACRO: Final = _pattern(rb"(?:[;{}]|else\s)\s*+(<macro>|\w*(?:for_?each|FOREACH)\w*)(?: *(?=\())?")
_ELSE: Final = _pattern(rb"\s*else\b")
_CONSTRUCTION: Final = _pattern(
    rb"(?:[;{}]|: |\bfor ?\()\s*+(?:(?:const|static)\s+)*+",
    rb"(?!(?:return|else|new|delete|throw|case|goto|do|void|extern|typedef|co_\w+)\b)",
    rb"(?:::)?\w++(?:::\w++)*+(?:<(?!<)[^;(){}=-]*>\s*|\s+)",  # the type
    rb"\w++\s*\((?!\s*(?:\)|\w+\s+\w))",  # the name, and no parameter
)
_TYPE_ARGUMENT: Final = _pattern(
    rb"\b(?!sizeof)(?:<macro>|va_arg|\w++(?=\([^()]*\bstruct ))\((?:[^(),;<]*,)*?\s*",
    rb"((?:(?:const|struct|union|unsigned)\s+\w[\w ]*",
    rb"|u?int\w*_t|size_t|char|short|int|long|float|double|bool)[ *]*|\w+ ?\*+)[,)]",
)
_STRAY_WORDS: Final = (
    _pattern(rb"\b\d+ +(<macro>)"),  # 64 KB
    _pattern(rb'"(?<!extern "\.")\s*(PRI\w+|<macro>)(?![("\w])'),  # "%" PRIu64
    _pattern(rb" (FAR|NEAR|__user|__iomem|__rcu) *\*"),
    _pattern(rb"\(\s*(<macro>)\s*\*\s*\w+\s*\)\s*\("),  # (WINAPI *callback)(
    _pattern(rb"\(\s*(\w+::)\*"),  # void (Class::*method)()
)
_THROUGH_MEMBER_POINTER: Final = _pattern(rb"->\*|\.\*(?<=[A-Za-z_)]\.\*)")


def repair(file: Preprocessed, is_cpp: bool) -> None:
    scanner = Scanner(file)
    for attribute in _ATTRIBUTE.finditer(bytes(file.text)):
        scanner.overwrite(attribute.start(), scanner.closing(attribute.end() - 1))
    _declarations(scanner, is_cpp)
    text = bytes(file.text)
    for pattern in _STRAY_WORDS:
        for stray in pattern.finditer(text):
            scanner.take_out(*stray.span(1))
    for access in _THROUGH_MEMBER_POINTER.finditer(text) if is_cpp else ():
        scanner.overwrite(*access.span(), b",")


def _declarations(scanner: Scanner, is_cpp: bool) -> None:
    heads = Heads(scanner)
    start = at = 0
    while delimiter := _DELIMITER.search(scanner.text, at):
        mark, (end, at) = bytes(delimiter[0]), delimiter.span()
        if mark == b"(":
            at = scanner.closing(end)
            continue
        tokens = heads.repair(start, end)
        if mark == b"}":
            heads.leave()
        elif mark == b"{" and not heads.enter(tokens):
            at = scanner.closing(end)
            _body(scanner, end, at, is_cpp)
        start = at
    heads.repair(start, len(scanner.text))


def _body(scanner: Scanner, start: int, end: int, is_cpp: bool) -> None:
    text = scanner.text
    for macro in list(_STATEMENT_MACRO.finditer(text, start, end)):
        _statement(scanner, macro)
    for argument in list(_TYPE_ARGUMENT.finditer(text, start, end)):
        scanner.take_out(*argument.span(1), b"0")
    for construction in list(_CONSTRUCTION.finditer(text, start, end)) if is_cpp else ():
        # The grammar takes `Lock held(mutex);` for a prototype. With braces it cannot.
        opening = construction.end() - 1
        after = scanner.closing(opening)
        if text.startswith(b");", after - 1):
            text[opening], text[after - 1] = b"{}"


def _statement(scanner: Scanner, macro: re.Match[bytes]) -> None:
    """Give a macro that leads a block, or has a line to itself, the semicolon that it lacks."""
    text = scanner.text
    has_arguments = text.startswith(b"(", macro.end())
    after = scanner.closing(macro.end()) if has_arguments else macro.end()
    following, mark = scanner.skip_space(after), scanner.mark_after(after)
    if mark == b"{" and _ELSE.match(text, scanner.closing(following)):
        condition = b"if" if has_arguments else b"if(1)"
        if len(condition) <= len(macro[1]):
            scanner.take_out(*macro.span(1), condition)
    elif following > after:
        ends_block = mark == b"}" and macro[0].startswith(b";")
        if mark == b"{" or ends_block or (mark.isalpha() and b"\n" in text[after:following]):
            text[after] = ord(";")
