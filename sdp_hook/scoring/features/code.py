"""Features of a file's code as it stands."""

import numpy as np

from metrics_extractors.source.results import LineFact
from sdp_hook.scoring.code import NO_FUNCTION, Code
from sdp_hook.scoring.features import Features
from sdp_hook.scoring.papers import PaperScores


def size_features(code: Code, papers: PaperScores) -> Features:
    return {
        "file_lines": float(code.is_code.sum()),
        "delme": papers.faults.delme,
        "nelme": papers.faults.nelme,
        "defective": papers.defective.score,
        "worst_defective": max(papers.functions.values(), default=0.0),
    }


def file_features(code: Code, papers: PaperScores) -> Features:
    facts = code.metrics.line_facts[code.is_code]
    totals = facts.sum(axis=0).tolist()
    lines = max(len(facts), 1)
    complexities = [code.metrics.functions[index].complexity for index in papers.functions]
    counts = {f"file_{fact.name.lower()}": float(totals[fact]) for fact in LineFact}
    return (
        counts
        | size_features(code, papers)
        | {
            "file_functions": len(complexities),
            "file_complexity": max(complexities, default=0),
            "file_nesting": float(facts[:, LineFact.DEPTH].max(initial=0)),
            "file_function_share": np.sum(code.owners[code.is_code] != NO_FUNCTION) / lines,
            "file_decision_density": totals[LineFact.DECISIONS] / lines,
        }
    )
