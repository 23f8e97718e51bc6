"""Build constraints. The first choice is what a current Go builds for Linux on amd64, with no tags or cgo."""

import re
from typing import Final

_SYSTEM: Final = (
    "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris"
    "|wasip1|windows|zos"
)
_MACHINE: Final = (
    "386|amd64|amd64p32|arm|arm64|loong64|mips|mipsle|mips64|mips64le|ppc64|ppc64le|riscv64|s390x|sparc64"
    "|wasm"
)
_SUFFIX: Final = re.compile(rf"(?:_({_SYSTEM}))?(?:_({_MACHINE}))?(?:_test)?\.go$")
_PLATFORM: Final = re.compile(rf"(?<![!\w])(?:{_SYSTEM}|{_MACHINE})\b")
_SET: Final = re.compile(r"linux|unix|amd64|gc|go1\.\d+")
_TAG: Final = re.compile(r"[\w.]+")
_BUILD_LINE: Final = re.compile(r"^//go:build[ \t](.{1,1000})", re.MULTILINE)
_OLD_BUILD_LINE: Final = re.compile(r"^//[ \t]*\+build[ \t](.{1,1000})", re.MULTILINE)
_GROUP: Final = re.compile(r"\(([^()]*)\)")


def variant_of(file_name: str, header: str) -> str:
    """Name the other build that a file belongs to, or return "" if it is in the first choice.

    Args:
        file_name: Its base name.
        header: The text before its package clause.
    """
    if file_name.startswith(("_", ".")):
        return "ignore"
    suffix = _SUFFIX.search(file_name)
    conditions = [*filter(None, suffix.groups() if suffix else ()), *_BUILD_LINE.findall(header)[:1]]
    if "//go:build" not in header:
        conditions += ["||".join(old.split()).replace(",", "&&") for old in _OLD_BUILD_LINE.findall(header)]
    failed = next((condition for condition in conditions if not _holds(condition)), "")
    platform = _PLATFORM.search(failed)
    return platform[0] if platform else "".join(failed.split())


def _holds(condition: str) -> bool:
    bits = "".join(_TAG.sub(lambda tag: "1" if _SET.fullmatch(tag[0]) else "0", condition).split())
    groups = 1
    while groups:
        bits, groups = _GROUP.subn(lambda group: "1" if _flat_holds(group[1]) else "0", bits)
    return _flat_holds(bits)


def _flat_holds(bits: str) -> bool:
    return any(all(bit in ("1", "!0") for bit in option.split("&&")) for option in bits.split("||"))
