"""Families of column types, across databases and ORMs. A type that is not listed differs from none."""

import re
from typing import Final

_WORDS: Final = {
    "integer": "int int2 int4 int8 integer smallint mediumint bigint tinyint serial smallserial bigserial "
    "long short smallinteger biginteger auto bigauto smallauto positiveinteger positivesmallinteger",
    "float": "float float4 float8 real double doubleprecision double_precision",
    "decimal": "decimal numeric bigdecimal",
    "text": "text char varchar nchar nvarchar varchar2 character tinytext mediumtext longtext citext clob "
    "str string autostring unicode unicodetext email emailstr slug url",
    "boolean": "bool boolean",
    "time": "date time datetime datetime2 timestamp timestamptz instant localdate localdatetime",
    "uuid": "uuid uniqueidentifier",
    "json": "json jsonb",
    "binary": "binary varbinary blob longblob bytea bytes largebinary",
}
_FAMILY: Final = {word: family for family, words in _WORDS.items() for word in words.split()}
_STORED_AS: Final = {
    "boolean": ("integer", "decimal"),
    "decimal": ("integer", "float"),
    "json": ("text", "binary"),
    "time": ("text",),
    "uuid": ("text", "binary"),
}
"""What stands in for a family in a database that lacks it."""
_WRAPPER: Final = re.compile(r"(?:[\w.]*(?:Mapped|Optional)\[)*[\"']?(?:\w+\.)*(\w*)")


def differ(first: str, second: str) -> bool:
    one, other = _family(first), _family(second)
    is_alike = one == other or one in _STORED_AS.get(other, ()) or other in _STORED_AS.get(one, ())
    return bool(one and other) and not is_alike


def _family(written: str) -> str:
    word = _WRAPPER.match(written)
    if not word or re.search(r"(?i)\[\]|\barray\b|with_variant", written):
        return ""
    return _FAMILY.get(word[1].lower().removesuffix("field"), "")
