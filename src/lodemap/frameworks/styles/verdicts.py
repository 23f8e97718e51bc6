"""Which classes lack a rule or a use. One that something unseen could explain is only uncertain."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Final

from msgspec import Struct

from lodemap.frameworks.code import APPLICATION
from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.styles.mentions import How, Mention
from lodemap.frameworks.styles.reader import SHEETS, Reader, is_module
from lodemap.frameworks.styles.tags import without_comments
from lodemap.frameworks.values import HOLE, Values
from lodemap.index.derived import traced
from lodemap.index.view import Index
from lodemap.model.files import Role
from lodemap.model.sketch import Form

_WORD: Final = re.compile(r"[\w-]+")
_PREFIX: Final = re.compile(r"""(?<![\w-])([A-Za-z][\w-]*[-_])(?=["'`]|[$#]?\{|%[sd(]|<[%?])""")
_STYLE_BLOCK: Final = re.compile(r"<style\b.*?(?:</style|\Z)", re.DOTALL)
_AT_RUN_TIME: Final = re.compile(
    r"(?:ng|cdk|mat|mdc|ant|el|v|ui|cm|ql|ts|htmx|turbo|router-link|nuxt-link|language)-.*|Mui.*|field_with_errors"
    r"|.*-(?:enter|leave|exit|appear)(?:-(?:active|from|to|done))?"
)
"""What well-known libraries put on elements by themselves."""
_FOR_PROGRAMS: Final = re.compile(
    r"(?:js|qa|test|h|u|dt|language)-[a-z].*|p-(?:name|author|summary)|e-content"
)
"""By convention: hooks for scripts and tests, and microformats."""


class Status(StrEnum):
    MISSING = "missing"
    UNUSED = "unused"
    UNCERTAIN = "uncertain"
    USED = "used"


class StyleClass(Struct, frozen=True):
    name: str
    scope: str
    status: Status
    why: str
    definitions: list[Mention]
    uses: list[Mention]


class Classes(Struct, frozen=True):
    classes: list[StyleClass]
    outside: list[Gap]
    gaps: list[Gap]
    built: list[Mention]


def classes_of(index: Index) -> Classes:
    return traced(index, _classes, Classes)


def _classes(index: Index) -> Classes:
    with Values(index) as code:
        reader = Reader(code)
        found = reader.read()
        judge = _Judge(reader)
        return Classes(judge.classes(), list(dict.fromkeys(found.outside)), found.gaps, judge.built)


class _Judge:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._index, self._found = reader, reader.code.index, reader.found
        mentions = list(dict.fromkeys(self._found.mentions))
        self._plain = [one for one in mentions if HOLE not in one.name]
        self.built = [one for one in mentions if HOLE in one.name]
        self._shapes = {
            one: re.compile(".*".join(map(re.escape, re.split(f"{HOLE}+", one.name)))) for one in self.built
        }
        self._roles = {file.path: file.role for file in reader.files}
        self._words: dict[str, set[str]] = {}

    def classes(self) -> list[StyleClass]:
        defined: dict[tuple[str, str], list[Mention]] = defaultdict(list)
        used: dict[tuple[str, str], list[Mention]] = defaultdict(list)
        for one in self._plain:
            if one.how is How.DEFINED:
                defined[one.name, one.scope].append(one)
        # A bundler may offer `.nav-item` as `styles.navItem`.
        aliases = {(_camel(name), scope): (name, scope) for name, scope in defined if is_module(scope)}
        for one in self._plain:
            if one.how is not How.DEFINED:
                keys = {(one.name, one.scope), (one.name, one.scope or one.path)}
                met = {key if key in defined else aliases.get(key) for key in keys}
                for key in [key for key in met if key] or [(one.name, one.scope)]:
                    used[key].append(one)
        judged = (
            self._judged(*key, defined.get(key, []), used.get(key, [])) for key in sorted({*defined, *used})
        )
        return [one for one in judged if one]

    def _judged(self, name: str, scope: str, rules: list[Mention], uses: list[Mention]) -> StyleClass | None:
        if rules and uses:
            return StyleClass(name, scope, Status.USED, "", rules, uses)
        if rules and all(self._roles[one.path] not in APPLICATION for one in rules):
            return None
        why = self._why_unused(name, scope, rules) if rules else self._why_undefined(name, scope, uses)
        status = Status.UNCERTAIN if why else Status.UNUSED if rules else Status.MISSING
        return StyleClass(name, scope, status, why, rules, uses)

    def _why_undefined(self, name: str, scope: str, uses: list[Mention]) -> str:
        is_selected = name in self._found.hooks or any(one.how is How.SELECTED for one in uses)
        if not scope and (is_selected or _FOR_PROGRAMS.fullmatch(name)):
            return "a mark for programs, which needs no rule"
        scopes = {scope} if scope else {"", *(one.path for one in uses)}
        if built := self._built_as(name, (one for one in self._built_rules if one.scope in scopes)):
            return f"a rule with a built name fits, at {built.path}:{built.line}"
        if any(one.how is How.EXTENDED for one in uses) and (name in self._defined_names):
            return "its rule is in another module"
        if any(not scope or one.path == scope for one in self._found.outside):
            return "its rule may be outside"
        for rule in self._scoped_rules.get(name, ()) if not scope else ():
            if self._children(rule.scope) & {one.path for one in uses}:
                return f"the scoped rule in {rule.path} reaches the root of a child"
        return ""

    def _why_unused(self, name: str, scope: str, rules: list[Mention]) -> str:
        is_library = re.split(r"[-_]", name.lower())[0] in self._found.libraries
        if any(one.is_foreign for one in rules) or _AT_RUN_TIME.fullmatch(name) or (is_library and not scope):
            return "a library may apply it"
        near = {scope, *self._reader.importers.get(scope, ()), *self._children(scope)}
        # A name that is all hole comes from somewhere, which the search for words finds. A module's need not.
        builders = (
            one
            for one in self._built_uses
            if (one.scope == scope if one.scope else (not scope or one.path in near) and one.name.strip(HOLE))
        )
        if built := self._built_as(name, builders):
            return f"a built name fits, at {built.path}:{built.line}"
        if scope and not self._takes_any(scope):
            places = (path for path in sorted(near) if {name, _camel(name)} & self._words_in(path))
            place = next(places, "")
        else:
            spellings = (name, *(name[: one.end()] for one in re.finditer("[-_]+", name)))
            place = next((self._everywhere[one] for one in spellings if one in self._everywhere), "")
        if place:
            return f"its name, or the start of it, is written in {place}"
        if is_module(scope):
            is_known = scope in self._reader.importers
            return "" if is_known and name not in self._extended else "the module may be used another way"
        return "" if scope or self._has_markup else "no markup here applies any class"

    def _takes_any(self, scope: str) -> bool:
        """Tell whether a component applies a name that it may have been handed."""
        return any(one.path == scope and not one.name.strip(HOLE) for one in self._built_uses)

    def _built_as(self, name: str, candidates: Iterable[Mention]) -> Mention | None:
        return next((one for one in candidates if self._shapes[one].fullmatch(name)), None)

    def _children(self, path: str) -> set[str]:
        code = self._reader.code
        root = code.sketch(path) if path.endswith(".vue") else None
        imported = map(code.imported_file, root.walk(Form.IMPORT) if root else ())
        return {file.path for file in imported if file}

    def _words_in(self, path: str) -> set[str]:
        if path not in self._words:
            text = "" if path.endswith(SHEETS) else self._index.source(path).decode("utf-8", "replace")
            text = _STYLE_BLOCK.sub("", without_comments(text, "vue") if "<!--" in text else text)
            words = {word for word in _WORD.findall(text) if word[-1] not in "-_"}
            self._words[path] = {*words, *_PREFIX.findall(text)}
        return self._words[path]

    @cached_property
    def _everywhere(self) -> dict[str, str]:
        """A file for each word that could reach a page."""
        return {
            word: file.path
            for file in reversed(self._reader.files)
            if not file.skipped and file.role is not Role.TEST
            if file.role is not Role.GENERATED or file.path.endswith((".js", ".svg"))
            for word in self._words_in(file.path)
        }

    @cached_property
    def _built_rules(self) -> list[Mention]:
        return [one for one in self.built if one.how is How.DEFINED]

    @cached_property
    def _built_uses(self) -> list[Mention]:
        return [one for one in self.built if one.how is not How.DEFINED]

    @cached_property
    def _defined_names(self) -> set[str]:
        return {one.name for one in self._plain if one.how is How.DEFINED}

    @cached_property
    def _extended(self) -> set[str]:
        return {one.name for one in self._plain if one.how is How.EXTENDED}

    @cached_property
    def _scoped_rules(self) -> dict[str, list[Mention]]:
        rules = defaultdict(list)
        for one in self._plain:
            if one.how is How.DEFINED and one.scope:
                rules[one.name].append(one)
        return rules

    @cached_property
    def _has_markup(self) -> bool:
        return any(one.how is How.APPLIED for one in self._found.mentions)


def _camel(name: str) -> str:
    return re.sub(r"[-_]+(\w)", lambda one: one[1].upper(), name)
