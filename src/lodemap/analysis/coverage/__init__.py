"""What test runs measured: reports are taken in once, and then aged as the code moves."""

from lodemap.analysis.coverage.patch import PatchCoverage, patch_coverage
from lodemap.analysis.coverage.running import Measured, tests_running

__all__ = ["Measured", "PatchCoverage", "patch_coverage", "tests_running"]
