"""Features of a file as it stands."""

import re

from metrics_extractors.source.results import LineFact
from sdp_hook.scoring.code import Code
from sdp_hook.scoring.features import Features
from sdp_hook.scoring.papers import PaperScores

_SIDE_FOLDER = re.compile(
    r"(?i)(?:^|[/._-])(?:examples?|samples?|demos?|docs?|bench(?:es|marks?)?|perf|scripts?|tools?"
    r"|website|www)(?:[_-][\w-]*)?/"
)
_PACKAGES = re.compile(r"(?:^|/)(?:src|com|org)/.*")  # names such as com/example mean nothing


def path_features(path: str) -> Features:
    return {"side_code": float(bool(_SIDE_FOLDER.search(_PACKAGES.sub("/", path))))}


def code_features(code: Code, papers: PaperScores) -> Features:
    return {
        "file_lines": int(code.is_code.sum()),
        "file_branches": int(code.metrics.line_facts[code.is_code, LineFact.DECISIONS].sum()),
        "delme": papers.faults.delme,
        "nelme": papers.faults.nelme,
        "defective": papers.defective.score,
        "worst_defective": max(papers.functions.values(), default=0.0),
    }
