"""Ranks changed files by their risk of needing a bug fix.

The names below are imported on first use, so that the command line does not pay for them.
"""

lazy from metrics_extractors.errors import UserError
lazy from sdp_hook.api.functions import check, explain, scan
lazy from sdp_hook.report import Explanation, FileReport, Report

__version__ = "0.2.0"
__all__ = ["Explanation", "FileReport", "Report", "UserError", "check", "explain", "scan"]
