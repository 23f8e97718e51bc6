"""Where an anchor's code is today."""

from collections.abc import Sequence

from lodemap.analysis.comparison.versions import Version
from lodemap.index.memo import Memo
from lodemap.index.view import Index
from lodemap.languages.tokens import VERSION
from lodemap.model.anchors import Anchor, Freshness, Placement
from lodemap.model.errors import UsageError


class Anchors:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._memo = Memo(index.places)

    def _code(self, target: str) -> str:
        path, _, local_id = target.partition("::")
        version = Version.indexed(self._index, self._memo, path)
        found = version.fingerprints.get(local_id) if version else None
        self._memo.save()
        return f"{VERSION}-{found.code}" if found else ""

    def tie(self, symbol_id_or_path: str) -> Anchor:
        if not (code := self._code(symbol_id_or_path)):
            raise UsageError(f"{symbol_id_or_path} is not an indexed symbol or text file")
        return Anchor(symbol_id_or_path, self._index.repository.head(), code)

    def place(self, anchors: Sequence[Anchor]) -> list[Placement]:
        return [self._place(anchor) for anchor in anchors]

    def _place(self, anchor: Anchor) -> Placement:
        if not (code := self._code(anchor.target)):
            return Placement(Freshness.ORPHANED, changes=("removed",))
        if code == anchor.code:
            return Placement(Freshness.FRESH, anchor.target)
        return Placement(
            Freshness.DRIFTED, anchor.target, ("code changed" if anchor.code else "no baseline",)
        )
