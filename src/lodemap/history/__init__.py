"""What git remembers, mined once and then kept up."""

from lodemap.history.opening import history_of
from lodemap.history.records import Commit, FileHistory, Owner, Partner, day_of
from lodemap.history.view import History
from lodemap.repo.log.commits import Edit

__all__ = ["Commit", "Edit", "FileHistory", "History", "Owner", "Partner", "day_of", "history_of"]
