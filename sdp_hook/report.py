"""What scoring gives, and every format renders. Field names are the JSON's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, Self

from metrics_extractors.source.skipping import Skip, UnmeasurableError

Level = Literal["low", "medium", "high"]
Mode = Literal["staged", "worktree", "commit", "range", "scan"]
RankBy = Literal["risk", "density", "faults", "defective"]
GroupBy = Literal["folder", "package", "owner"]
FailOn = Literal["medium", "high", "never"]
LEVELS: tuple[Level, ...] = ("low", "medium", "high")
NOT_IN_JSON = {"json": False}


class Shown(NamedTuple):
    """How much of a report a format prints. The rest need not be worked out."""

    rows: int | None = None  # the first files in rank order; None for all
    flagged: bool = False  # and every file above `low`
    remarks: bool = True  # besides risks and places: alerts, reasons, advice and added faults


EVERYTHING = Shown()


class _Record:
    """What `dataclass` would compile anew for each class below, whenever a hook starts."""

    __slots__ = ()

    def _values(self: Any) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.compare}

    def __eq__(self, other: Any) -> bool:
        return self._values() == other._values() if type(other) is type(self) else NotImplemented

    def __hash__(self: Any) -> int:
        hashed = (field for field in fields(self) if field.compare and field.hash is not False)
        return hash(tuple(getattr(self, field.name) for field in hashed))

    def __repr__(self: Any) -> str:
        shown = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Remark(_Record):
    """A reason, a piece of advice or a notice: a stable code and one sentence."""

    code: str
    text: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Faults(_Record):
    """The faults that each of the two ensembles expects in a file."""

    delme: float
    nelme: float

    @property
    def mean(self) -> float:
        return (self.delme + self.nelme) / 2


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Defective(_Record):
    """What the fuzzy fusion makes of a file's functions."""

    score: float
    verdict: bool
    functions: int = 0  # how many of the judged functions the fusion flags
    judged: int = 0  # the changed functions; in a scan, all of them


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Function(_Record):
    """A function, at the lines of the new version."""

    name: str
    line: int
    end_line: int
    complexity: int
    complexity_before: int | None = None  # None for a new function, and in a scan
    defective: bool = False  # the fusion flags it


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Place(_Record):
    """A run of changed lines in the new version of a file."""

    line: int
    end_line: int
    function: str | None
    deletion: bool = False  # lines were only removed here, so `line` itself is unchanged


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Excerpt(_Record):
    """Neighbouring changed lines, with a few lines around them."""

    function: str | None
    lines: tuple[tuple[Literal["+", "-", " "], int | None, str], ...]  # sign, new number, text
    first: int  # which of `lines` to read first


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Factor(_Record):
    """One input of the risk model, and what it adds to the file's log-odds."""

    feature: str
    meaning: str
    value: float
    log_odds: float


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Fix(_Record):
    """An earlier commit that fixed a bug in the file."""

    commit: str
    time: int  # seconds since the epoch
    subject: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Past(_Record):
    """A file's history before the change."""

    changes: int
    fixes: int
    authors: int
    age_days: int
    idle_days: int
    recent_fixes: tuple[Fix, ...]  # newest first, at most five


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Concern(_Record):
    """Something that a language model thinks is wrong."""

    line: int
    text: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Review(_Record):
    """What a language model made of one file's change."""

    risk: float
    concerns: tuple[Concern, ...]  # gravest first


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class FileReport(_Record):
    """One scored file."""

    path: str
    language: str
    lines: int
    added: int
    deleted: int
    risk: float
    density: float  # risk per line to read
    level: Level
    line: int  # where to look first
    function: str | None  # the function around `line`
    faults: Faults
    defective: Defective
    functions: tuple[Function, ...] = ()  # riskiest first; for a change, the changed ones
    places: tuple[Place, ...] = ()  # riskiest first; none in a scan
    excerpts: tuple[Excerpt, ...] = field(default=(), metadata=NOT_IN_JSON)  # only on request
    factors: tuple[Factor, ...] = field(default=(), metadata=NOT_IN_JSON)  # only for `explain`
    reasons: tuple[Remark, ...] = ()
    advice: tuple[Remark, ...] = ()
    past: Past | None = None
    old_path: str | None = None  # set for a rename
    test: bool = False
    partial: bool = False  # measured despite parse errors
    basic: bool = False  # measured through lizard, with fewer metrics
    faults_added: float | None = None  # by the change, to the mean of `faults`; None in a scan
    review: Review | None = None
    uncovered: tuple[int, ...] | None = None  # lines that no test ran; None without a report
    coverage: float | None = None  # the share of those lines that ran, if any is a statement
    gaps: tuple[Place, ...] = field(default=(), metadata=NOT_IN_JSON)  # of `uncovered`, to point at
    owners: tuple[str, ...] = ()  # from CODEOWNERS
    risk_before: float | None = None  # in the scan of an earlier revision
    trend: tuple[Remark, ...] = ()  # why the risk moved since then
    writes_code: bool = field(default=True, metadata=NOT_IN_JSON)
    quote: str = field(default="", metadata=NOT_IN_JSON)  # the text of `line`

    @property
    def best_risk(self) -> float:
        """The reviewed risk if there is one, and else the offline one."""
        return self.review.risk if self.review else self.risk

    @property
    def concerns(self) -> tuple[Concern, ...]:
        return self.review.concerns if self.review else ()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Skipped(_Record):
    """A file that was not scored."""

    path: str
    reason: str  # the cause, and any detail
    cause: Skip = field(metadata=NOT_IN_JSON)
    test: bool = field(default=False, metadata=NOT_IN_JSON)  # by its path and the settings

    @classmethod
    def because(cls, path: str, why: Skip | UnmeasurableError) -> Self:
        return cls(path, str(why), why if isinstance(why, Skip) else why.cause)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Alert(_Record):
    """A fact about the change that needs no probability."""

    code: Literal["guard-removed", "fix-undone", "watched"]
    path: str
    line: int
    text: str
    old_path: str | None = field(default=None, metadata=NOT_IN_JSON)  # of a watched file

    @property
    def paths(self) -> tuple[str, ...]:
        """The settings of both count, or a move would take a file past its gate."""
        return (self.path, self.old_path) if self.old_path else (self.path,)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class LevelCuts(_Record):
    """The risks at which the levels start."""

    medium: float
    high: float
    source: Literal["model", "repository", "settings"] = "model"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class GateRules(_Record):
    """What the settings say of `fail-on`."""

    usual: FailOn = "never"
    by_path: Mapping[str, FailOn] = field(default_factory=dict)  # from overrides


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Spot(_Record):
    """Where to look in one file."""

    path: str
    line: int
    function: str | None
    risk: float


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Totals(_Record):
    """Some source files taken together. Tests are left out."""

    files: int
    risk: float  # that any of them needs a fix
    expected: float  # how many of them will: the sum of their risks


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class SuggestedTest(_Record):
    """A test file to run."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class GroupCommit(_Record):
    """A commit of a range, as it bears on one group."""

    commit: str
    subject: str
    riskiest: tuple[str, ...]  # the paths, among the group's riskiest, that it changed


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Group(_Record):
    """A folder, a package or an owner. Its first three numbers are as in `Totals`."""

    name: str
    files: int
    risk: float
    expected: float
    level: Level
    high: int  # how many of its files are
    riskiest: tuple[Spot, ...]
    folder: str | None = None  # of a folder or a package; the root is ""
    before: Totals | None = None  # with `--since`
    tests: tuple[SuggestedTest, ...] = ()  # for a range, likeliest first
    commits: tuple[GroupCommit, ...] = ()  # for a range, those behind most of the risk first
    paths: tuple[str, ...] = field(default=(), metadata=NOT_IN_JSON)  # in rank order, tests last


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Since(_Record):
    """The earlier revision that a scan is compared with."""

    revision: str  # as it was typed
    commit: str
    time: int  # seconds since the epoch
    before: Totals
    removed: tuple[Spot, ...]  # source files that are no longer scored, riskiest first
    trend: tuple[Remark, ...] = ()  # what moved every file's risk alike


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Origin(_Record):
    """The repository, and the commit that holds or lies under what was scored."""

    repository: str  # its folder's name
    commit: str | None = None  # None before the first
    time: int = 0  # seconds since the epoch
    subject: str = ""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Report(_Record):
    """The ranked files of a change, or of a revision."""

    mode: Mode
    commit: str | None
    history: Literal["full", "partial", "none"]
    risk: float
    level: Level
    typical_risk: float  # the model's base rate for a file
    files: tuple[FileReport, ...]  # in rank order, tests last
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[Remark, ...] = ()  # what limited the result, such as a shallow clone
    rank_by: RankBy = "risk"
    base: str | None = None  # the commit that the change is measured from
    head: str | None = None  # the commit that holds the scored content, if one does
    alerts: tuple[Alert, ...] = ()
    cuts: LevelCuts | None = None
    riskier_than: float | None = None  # this share of the repository's recent commits
    by: GroupBy | None = None
    groups: tuple[Group, ...] = ()  # most expected faulty files first
    since: Since | None = None
    overlap: float = field(default=1, metadata=NOT_IN_JSON)  # the model's, for combining risks
    origin: Origin | None = field(default=None, metadata=NOT_IN_JSON, compare=False)  # for pages
    unscored_tests: int = field(default=0, metadata=NOT_IN_JSON)  # they would not be `Shown`
    gates: GateRules = field(default_factory=GateRules, metadata=NOT_IN_JSON, hash=False)

    @property
    def file_count(self) -> int:
        return len(self.files) + self.unscored_tests

    @property
    def test_count(self) -> int:
        return sum(file.test for file in self.files) + self.unscored_tests


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class CoChange(_Record):
    """A file that often changes together with the explained one."""

    path: str
    together: int
    total: int
    share: float  # together / total, with recent changes weighing most


@dataclass(frozen=True, slots=True, eq=False, repr=False, kw_only=True)
class Explanation(Report):
    """A report of one file, with all that is behind its score."""

    start: float  # the risk before any factor: that of a file which is average in every way
    factors: tuple[Factor, ...]  # largest first
    partners: tuple[CoChange, ...]
