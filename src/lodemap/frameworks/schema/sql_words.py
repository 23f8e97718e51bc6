"""Names in SQL, and the patterns that cut a statement into pieces."""

import re
from typing import Final

from lodemap.frameworks.schema.sql import between_commas
from lodemap.frameworks.values import HOLE

NAME: Final = rf"""(?:"[^"]+"|`[^`]+`|\[[^\]]+\]|'[^']+'|[\w$#{{}}{HOLE}]+)"""
PATH: Final = rf"(?:{NAME}\.)*{NAME}"


def shape(pattern: str) -> re.Pattern[str]:
    """A space stands for any white space, NAME_ for an identifier, and PATH_ for one with its schema."""
    pattern = (
        pattern.replace("IF_", r"(?:IF\s+(?:NOT\s+)?EXISTS\s+)?").replace(" ?", r"\s*").replace(" ", r"\s+")
    )
    return re.compile(pattern.replace("NAME_", NAME).replace("PATH_", PATH), re.IGNORECASE | re.DOTALL)


def bare(name: str) -> str:
    return name.strip().strip("\"`[]'")


def last_name(path: str) -> str:
    return bare(re.findall(NAME, path)[-1])


def names_in(listing: str) -> list[str]:
    """Read `a, b DESC, c(10))`. Give none if one is an expression."""
    found = [_KEY_PART.fullmatch(one.strip()) for one in between_commas(listing)]
    return [bare(one[1]) for one in found if one] if all(found) else []


_KEY_PART: Final = shape(r"(NAME_)(?: ?\(\d+\))?(?: [\w\"]+)*")
COPY: Final = shape(r" ?(LIKE|PARTITION OF) (PATH_)")
QUERY: Final = shape(r" ?\( ?SELECT\b")
INHERITS: Final = shape(r"\) ?INHERITS ?\((.*)")
PAIR: Final = shape("(PATH_) TO (PATH_)")
EMBEDDED: Final = shape(r"\b(?:CREATE|ALTER|DROP|RENAME) TABLE\b ?IF_(?:ONLY )?(PATH_)?")
THEN_QUERY: Final = shape(r"\)[^()']*\bSELECT\b")
BLOCK: Final = shape(r"DO (?:LANGUAGE \w+ )?(\$\w*\$)(.*)\1")
CONDITIONAL: Final = shape(r"\b(?:END (?:IF|LOOP|CASE)|EXECUTE)\b")
PLAIN: Final = shape(r"(?:INSERT|UPDATE|DELETE|COMMENT|(?:CREATE|ALTER) TABLE)\b")
LITERAL: Final = shape("'[^']*'")
PLACEHOLDER: Final = shape(rf"[{HOLE}{{]|^\"?\$")
OF_COLUMNS: Final = shape(r"\b(?:ADD|DROP|ALTER|RENAME) (?!CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK)")
TYPE: Final = shape(
    rf"(?:(?!(?:ADD|DROP|RENAME|SET)\b(?! ?\()|[{HOLE}])PATH_(?: ?\(.*?\)| ?\[\d*\]| (?:PRECISION"
    r"|VARYING|VARCHAR|CHAR|CHARACTER|(?:UN)?SIGNED|ZEROFILL|BINARY|BIG|INT|INTEGER|ARRAY"
    r"|WITH|WITHOUT|LOCAL|TIME|ZONE|CHARSET \w+"
    r"|YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|TO)\b)*)?"
)
TYPE_END: Final = shape(
    r"(?<![\w'\"])(?=(?:NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COLLATE|GENERATED|AS"
    r"|AUTO_?INCREMENT|IDENTITY|COMMENT|CHARACTER SET|ON UPDATE)\b)"
)
NOISE: Final = shape(r" (?:ON CONFLICT \w+|(?:FIRST|AFTER NAME_)$|(?:NOT )?DEFERRABLE|INITIALLY \w+)")
