"""Which tests to run for a change.

Two questions are kept apart. Which tests *can* run it is answered between files, and errs towards yes
(`bounds`, `widening`). Which *will* is a guess that only orders them (`spread`, `ranking`).
"""

from lodemap.analysis.selection.choice import SelectedTest, Selection, select, select_for

__all__ = ["SelectedTest", "Selection", "select", "select_for"]
