"""The vocabulary of commit messages. Sets of words load far faster than patterns compile."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIXING = _words(
    "fix fixes fixed fixing bugfix bugfixes hotfix quickfix bug bugs buggy defect repair repairs "
    "repaired unbreak workaround"
)
REVERTING = _words("revert reverts reverted reverting")
# What no tidy-up or feature is about.
SEVERE = _words(
    "crash crashes crashed crashing segfault segfaults segv sigsegv npe npes nre deadlock "
    "deadlocks livelock hang hangs hanging leak leaks leaking leaked memleak overflow overflows "
    "underflow overrun overread race races racy corruption corrupt corrupts corrupted regression "
    "regressions panic panics panicking cve vulnerability redos xss uaf oob ioobe aioobe "
    "nullpointerexception nullreferenceexception stackoverflowerror dereference deref"
)
SYMPTOMS = SEVERE | _words(
    "incorrect incorrectly wrong wrongly broken broke breaks erroneous erroneously mistakenly "
    "accidentally accidental spurious uninitialized uninitialised infinite endless correctly "
    "properly corrected corrects improper improperly bogus faulty"
)
REMEDIES = _words("correct prevent prevents prevented guard protect solve solved solves")
# These suggest a fix only beside trouble or a ticket.
CARE = _words(
    "avoid avoids avoided ensure ensures handle handles handled don't dont not doesn't isn't "
    "aren't can't cannot never should shouldn't must sure check catch missing throws fails "
    "causes unable preserve restore respect honor honour"
)
TROUBLE = _words(
    "error errors exception exceptions failure failures fail fails failing failed null nil none "
    "undefined empty invalid malformed stale twice double negative bounds work works working"
)

# The `type:` of a conventional commit, or an area that holds no product code.
OTHER_TYPES = _words(
    "feat feature new improvement enhancement refactor refactoring perf style chore ci build doc "
    "docs documentation test tests testing deps release example examples bench benches benchmark "
    "cleanup tidy lint changelog readme demo workflow"
)
BUILDING = _words(
    "add adds added adding implement implements implemented implementing introduce introduces "
    "introduced support supports new allow allows allowed expose provide create created enable "
    "integrate"
)
TIDYING = _words(
    "refactor refactored refactoring rename renamed renaming move moved simplify simplified "
    "cleanup clean cleaned tidy reformat format deprecate deprecated bump upgrade release prepare "
    "document optimize optimise optimized extract rewrite silence split"
)
SURPLUS = _words("unnecessary unneeded redundant unused useless needless dead")
# Anywhere in a subject, these make a fix cosmetic.
COSMETIC = _words(
    "typo typos spelling misspelling misspelled misspellings grammar wording lint linter linters "
    "linting eslint tslint jshint flake flakes pyflakes pep pylint ruff mypy pyright clippy "
    "rustfmt gofmt golint golangci staticcheck rubocop checkstyle pmd prettier ktlint detekt "
    "spotless codespell checksrc phpstan psalm javadoc javadocs docstring docstrings doxygen "
    "rustdoc jsdoc kdoc phpdoc docblock docblocks documentation docs readme changelog copyright "
    "cosmetic cosmetics nit nits nitpicks fixme"
)
# These do so only as the thing fixed: "fix the comment", but not "fix comment parsing".
COSMETIC_OBJECTS = _words(
    "test tests testcase spec specs doc comment comments warning warnings warn warns style styling "
    "formatting indentation indent whitespace spacing build builds compilation compile ci travis "
    "example examples benchmark benchmarks coverage import imports include includes license "
    "conflict conflicts merge rebase deprecation deprecations naming review cs typing hints "
    "annotation annotations"
)
VAGUE = _words(
    "error errors issue issues problem problems failure failures failing broken breakage again "
    "case cases up some few more minor small a an the"
)
PHRASE_ENDS = _words(
    "in on for with when while of from to and after by under that if at about due caused "
    "introduced without , . ; ( : #"
)
