"""The vocabulary of commit messages. Sets of words load far faster than patterns compile."""

# ruff: noqa: RUF001 - the Cyrillic letters are meant
import re
lazy import unicodedata

from metrics_extractors.source.file_types import BUILDS, STYLESHEETS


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
REMEDIES = _words("correct correction prevent prevents prevented guard protect solve solved solves")
# These suggest a fix only beside trouble, or in a complaint.
CARE = _words(
    "avoid avoids avoided ensure ensures handle handles handled don't dont not doesn't isn't "
    "aren't can't cannot never should shouldn't must sure check catch missing throws fails "
    "causes unable preserve restore respect honor honour"
)
TROUBLE = _words(
    "error errors exception exceptions failure failures fail fails failing failed null nil none "
    "undefined empty invalid malformed stale twice double negative bounds work works working"
)
COMPLAINTS = _words("doesn't fails throws causes unable")
ORDERS = _words("make use remove drop delete change update improve let ensure note explain say")
NEEDS = _words("used needed necessary need required require allow have provide")
CLAUSE_STARTS = _words("if when that which where since because as so unless . , ; (")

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
PREFIX_STARTS = _words(
    "merge merged pull issue ticket task story bug pr gh ref refs wip draft close closes "
    "resolve resolves"
)

# A bot's commit is routine if it starts with one of the first, or holds one of the second.
UPKEEP = _words(
    "bump bumped release released version publish format formatted formatting reformat style lint "
    "regenerate regenerated generated sync synced translation translations translated deps "
    "dependency dependencies upgrade vendor"
)
TOOL_RUNS = _words(
    "autofix autofixes autoupdate automated prettier rustfmt gofmt crowdin weblate transifex"
)

# By language: "fix the build" is a fix of a Makefile, though not of the code that it builds.
OWN_WORDS = {
    **dict.fromkeys(BUILDS, _words("ci build builds workflow release compile compilation travis")),
    **dict.fromkeys(STYLESHEETS, _words("style styling spacing")),
}

# Spanish, Portuguese, French, German and Italian, without accents.
_EQUALS = {
    "fix": "arregla arreglar arreglo arreglos arreglado arreglada arreglando corrige corriger "
    "corrigee corriges corregir corregido corregida corregidos corregi correccion correcciones "
    "corrigiendo soluciona solucionar solucionado solucionada resuelve resuelto repara reparar "
    "reparado corrigir corrigido corrigida corrigidos corrigindo corrigi correcao correcoes "
    "conserta consertar consertado conserto consertando resolvido correctif correctifs repare "
    "reparer resout resolu resoudre bogue behoben behebe behebt beheben behebung fehlerbehebung "
    "fehlerbehebungen fehlerkorrektur korrigiert korrigiere korrigieren korrektur gefixt "
    "repariert repariere corregge correggi corretto correzione risolto risolve",
    "add": "agrega agregar agregado anade anadir anadido adiciona adicionar adicionado "
    "adicionando ajout ajoute ajouter aggiunge aggiunto",
    "typo": "errata erratas ortografia ortografico ortograficos tipografico digitacao coquille "
    "coquilles orthographe frappe tippfehler rechtschreibung rechtschreibfehler schreibfehler",
    "documentation": "documentacion documentacao dokumentation doku documentazione",
    "comment": "comentario comentarios commentaire commentaires kommentar kommentare",
    "test": "prueba pruebas teste testes",
    "formatting": "formatacao formatage formatierung",
    "warning": "advertencia advertencias avertissement avertissements warnung warnungen",
    "the": "el la los las le les der das",
    "in": "de du des en em dans im bei beim para pour",
}
TRANSLATIONS = {word: english for english, words in _EQUALS.items() for word in words.split()}


# Beyond ASCII. Earlier entries win: a "bug report" page is about no bug.
_SCRIPTS = {
    "report": r"(?:bug|バグ|不具合|缺陷) ?(?:反馈|反饋|报告|報告|上报|レポート)",
    "typo": r"错别字|錯別字|错字|拼写|拼寫|笔误|誤字|脱字|タイポ|スペルミス|오타"
    r"|опечат\w*|орфограф\w*",
    "documentation": r"文档|文檔|ドキュメント|문서|документаци\w*",
    "comment": r"注释|註釋|註解|コメント|주석|комментари\w*",
    "test": r"单元测试|测试用例|测试|測試|テスト|테스트|\bтест(?:ы|а|ов|ах)?\b",
    "warning": r"警告|предупреждени\w*",
    "formatting": r"格式化|インデント|フォーマット|форматировани\w*",
    "fix": r"修复|修復|修正|修补|解决|解決|直す|直し|исправ\w*"
    r"|\b(?:по|за|баг|хот)?фикс(?:ы|ил\w*)?\b"
    r"|почин\w*|устран[еия]\w*|поправ\w*|고침",
    "bug": r"缺陷|バグ|不具合|버그|\bбаг(?:а|и|ов)?\b",
    "crash": r"崩溃|崩潰|闪退|死锁|泄漏|クラッシュ|デッドロック|\bпадени\w*|\bутечк\w*",
    "add": r"^(?:新增|添加|增加|добав\w*)",
    "in": r"\b(?:в|при|для|на)\b",
    "": r"[のをがは的了]",
}
_SIGNS = {
    "\N{BUG}": ":bug:",
    "\N{AMBULANCE}": ":ambulance:",
    "【": "[",
    "】": "]",
    "。": ".",
    "’": "'",
}
_KNOWN = "(?i)" + "|".join(f"({pattern})" for pattern in _SCRIPTS.values())
_ENGLISH = list(_SCRIPTS)


def in_english(text: str) -> str:
    """Accents are dropped, and each unknown word of another script becomes "thing"."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans(_SIGNS))
    text = re.sub(_KNOWN, lambda found: f" {_ENGLISH[(found.lastindex or 1) - 1]} ", text)
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) != "Mn")
    return " ".join(re.sub(r"[^\W\x00-\x7f]+", " thing ", "".join(letters)).split())
