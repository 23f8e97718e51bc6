"""Decoding the few fields of a SCIP file that we use. Protobuf skips the others."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Final

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from msgspec import Struct

from lodemap.model.errors import UsageError

_FIELD: Final = descriptor_pb2.FieldDescriptorProto
_SCALARS: Final = {"string": _FIELD.TYPE_STRING, "int32": _FIELD.TYPE_INT32}
_MESSAGES: Final = {
    "Index": {"metadata": (1, "Metadata"), "documents": (2, "Document[]")},
    "Metadata": {"project_root": (3, "string")},
    "Document": {
        "relative_path": (1, "string"),
        "occurrences": (2, "Occurrence[]"),
        "text": (5, "string"),
        "position_encoding": (6, "int32"),
    },
    "Occurrence": {
        "range": (1, "int32[]"),
        "symbol": (2, "string"),
        "symbol_roles": (3, "int32"),
        "single_line_range": (8, "Range"),
    },
    "Range": {"line": (1, "int32"), "start": (2, "int32"), "end": (3, "int32")},
}
_ENCODINGS: Final = {1: ("utf-8", 1), 3: ("utf-32-le", 4)}
_IS_DEFINITION: Final = 1


class Occurrence(Struct, frozen=True, gc=False):
    line: int
    start: int
    end: int
    symbol: str
    defines: bool


class Document(Struct, frozen=True):
    path: str
    text: str
    """Empty unless the indexer embedded it."""
    encoding: str
    unit: int
    """How many bytes of `encoding` one step of a column is."""
    occurrences: list[Occurrence]


def decode(data: bytes) -> tuple[str, list[Document]]:
    """Return the URI of the folder that was indexed, and its documents."""
    try:
        index = _index_class().FromString(data)
    except DecodeError as error:
        raise UsageError(f"file: expected a SCIP index such as index.scip, but {error}") from error
    if not index.documents:
        raise UsageError("file: expected a SCIP index such as index.scip, but it holds no documents")
    documents = [
        Document(
            one.relative_path.replace("\\", "/"),
            one.text,
            # Indexers that do not say count as the language server protocol does.
            *_ENCODINGS.get(one.position_encoding, ("utf-16-le", 2)),
            list(_occurrences(one)),
        )
        for one in index.documents
    ]
    return index.metadata.project_root, documents


def _occurrences(document: Any) -> Iterator[Occurrence]:
    for one in document.occurrences:
        typed = one.single_line_range
        place = (typed.line, typed.start, typed.end) if one.HasField("single_line_range") else one.range
        if len(place) == 3 and 0 <= place[1] < place[2] and place[0] >= 0:
            yield Occurrence(
                place[0] + 1, place[1], place[2], one.symbol, bool(one.symbol_roles & _IS_DEFINITION)
            )


@cache
def _index_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="scip.proto", package="scip", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, (number, written) in fields.items():
            kind = written.removesuffix("[]")
            field = message.field.add(
                name=field_name, number=number, type=_SCALARS.get(kind, _FIELD.TYPE_MESSAGE)
            )
            field.label = _FIELD.LABEL_OPTIONAL if kind == written else _FIELD.LABEL_REPEATED
            if kind not in _SCALARS:
                field.type_name = f".scip.{kind}"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("scip.Index"))
