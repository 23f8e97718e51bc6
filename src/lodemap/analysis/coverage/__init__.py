"""What test runs measured: reports are taken in once, and then aged as the code moves."""

from lodemap.analysis.coverage.running import Measured, tests_running

__all__ = ["Measured", "tests_running"]
