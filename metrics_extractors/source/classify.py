"""What a path holds: which language, whether it is a test, and whether to skip it.

Patterns are compiled when first used, since the hook needs few of them.
"""

import re
from enum import IntEnum

from metrics_extractors.source import file_types
from metrics_extractors.source.comments import comment_patterns, string_patterns
from metrics_extractors.source.encoding import WIDE_MARKS, normalise
from metrics_extractors.source.skipping import Skip
lazy from metrics_extractors.source.notebooks import notebook_code

MAX_BYTES = 4 * 1024 * 1024
MAX_NOTEBOOK_BYTES = 100 * 1024 * 1024  # with its outputs


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def extension_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_notebook(path: str) -> bool:
    return extension_of(path) == "ipynb"


def most_bytes(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES


def source_text(path: str, content: bytes) -> bytes:
    """What is measured of a file. Every line keeps its number."""
    if not is_notebook(path):
        return normalise(content)
    return notebook_code(normalise(content))


# Languages

_SCRIPT_EXTENSIONS = frozenset(("", "cgi", "fcgi", "ipynb"))
_LANGUAGES = frozenset((*file_types.BY_EXTENSION.values(), *file_types.BY_NAME.values()))
_SIGN_BYTES = 16_384
_PROSE_FOLDER = r"(?i)(?:^|/)(?:docs?|documentation|javadoc|man|licen[cs]es?)/"


def language_of(path: str, content: bytes = b"") -> str | None:
    """By name. The start of the content settles what the name leaves open."""
    extension = extension_of(path)
    if content.startswith(WIDE_MARKS):
        content = normalise(content[:_SIGN_BYTES])
    content = content[:_SIGN_BYTES].removeprefix(b"\xef\xbb\xbf")
    if extension in _SCRIPT_EXTENSIONS and content.startswith(b"#!"):
        return _interpreted(content)
    for sign, language in file_types.SIGNS.get(extension, ()) if content else ():
        if re.search(sign, content):
            return language
    return _named(path, extension)


def _named(path: str, extension: str) -> str | None:
    name = path.rpartition("/")[2]
    if name in file_types.BAZEL_NAMES:
        return "starlark"
    if extension in ("yml", "yaml"):
        return "yaml" if re.search(file_types.RUNNING_YAML, path.lower()) else None
    stem, *endings = (name := name.lower()).split(".")
    language = (
        file_types.BY_NAME.get(name)
        or file_types.BY_EXTENSION.get(".".join(endings[-2:]))
        or file_types.BY_EXTENSION.get(extension)
    )
    if language == "html" and re.search(_PROSE_FOLDER, path) and "templates/" not in path:
        return None
    if language or extension in file_types.NO_VARIANTS:
        return None if name.endswith(".lock.hcl") else language
    stem = stem.partition("-")[0]
    return file_types.BY_NAME[stem] if stem in file_types.NAMES_WITH_VARIANTS else None


def _interpreted(content: bytes) -> str | None:
    line = content[2:200].partition(b"\n")[0].decode(errors="replace")
    words = (word.rpartition("/")[2] for word in line.split())
    program = next((w for w in words if w != "env" and not re.match(r"-|\w+=", w)), "")
    program = program.rstrip("0123456789.")
    return file_types.BY_INTERPRETER.get(program) or _language_called(program)


def declared_language(path: str, name: str) -> str | None:
    """The language that `linguist-language=name` gives a file, if it can be believed."""
    language, extension = _language_called(name), extension_of(path)
    is_typed_script = (extension, language) == ("js", "typescript")
    return language if is_typed_script or extension not in file_types.RELABELLED else None


def _language_called(name: str) -> str | None:
    """Our name for a language, given Linguist's or a notebook's."""
    name = name.lower()
    known = file_types.ALIASES.get(name) or file_types.BY_EXTENSION.get(name)
    return name if name in _LANGUAGES else known


def may_be_source(path: str) -> bool:
    """Whether it is worth reading to find its language."""
    extension = extension_of(path)
    return (
        extension in _SCRIPT_EXTENSIONS or extension in file_types.SIGNS or bool(language_of(path))
    )


# Tests


class _TestName(IntEnum):
    """How strongly a path says that it is a test."""

    NOT = 0
    DOUBTFUL = 1  # as often a word of the product: `lab_test.rb`, `crypto/e2e/`
    LIKELY = 2  # the ecosystem's way to name one
    SURE = 3


_TEST_FOLDERS = _words("test tests testsuite unittest unittests testutil testutils")
_SURE_FOLDER = (
    r"(?i:^(?:__(?:tests?|mocks|fixtures|snapshots)__|cypress"
    r"|test(?:s|ing)?[_-]?(?:data|fixtures?|utils?|helpers?|support)"
    r"|(?:.*[_.-])?(?:unit|integration|functional|acceptance|e2e|smoke|regression)[_-]?tests?)$)"
    r"|\.(?:\w*Tests?|Specs)$|\.Tests\.|UITests$"
)
_DOUBTFUL_FOLDER = r"(?i:^(?:specs?|e2e)$|[._-](?:tests?|e2e)$|^(?:tests?|e2e)[_-])|.Tests?$"
# A folder below one of these is named after a part of the product.
_PRODUCT_FOLDERS = _words("controllers models views pages routes templates")
_SURE_NAME = (
    r"_test\.(?:go|exs)$|^conftest\.py$|\.(?:test|test-d|cy|e2e-spec)\.[cm]?[jt]sx?$"
    r"|\.(?:feature|bats|tftest\.hcl)$"
)
_LIKELY_NAME = (
    r"^(?:tests|testutils?)\.\w+$|^test_.*\.(?:py|c|cc|cpp|sh|lua|rb)$|^test\.[cm]?[jt]s$"
    r"|[_-](?:test|unittest)\.(?:py|c|cc|cpp|dart)$|\.(?:spec|e2e|test)\.\w+$|_spec\.(?:rb|lua)$"
    r"|(?:[a-z]IT|[a-z]Test|\wTests)\.(?:java|kt|cs|php|swift|scala|groovy)$"
)
_DOUBTFUL_NAME = r"^tests?[._-]|[._-](?:tests?|unittest)\.\w+$|\w(?:Tests?|TestCase)\.\w+$|\.t$"
_TEST_SIGNS = (
    # A framework is imported,
    rb"(?m)^[ \t]*(?:import|from|use|using|require|#[ \t]*include|@testable|\} from|const)\b"
    rb".{0,200}?(?:\b(?:pytest|unittest|django\.test|hypothesis|vitest|jest|mocha|chai"
    rb"|supertest|node:test"
    rb"|playwright[/.](?:test|sync_api|async_api)|testing-library|junit|testng|kotest|kotlin\.test"
    rb"|scalatest|spock|mockito|assertj|Xunit|NUnit|TestTools|PHPUnit|gtest|gmock|catch2|doctest\.h"
    rb"|boost/test|cmocka|QtTest|XCTest|ExUnit|minitest|(?:test|spec|rails)_helper|flutter_test"
    rb"|package:test)\b|\"testing\"|\bTest::(?:More|Most|Simple)\b)",
    # or tests are declared in its way.
    rb"(?m)^[ \t]*(?:(?:RSpec\.)?(?:describe|it|test|suite)(?:\.\w+)*[ (]\s*"
    rb"(?:['\"`]|[A-Z][\w:]*(?= do))"
    rb".*(?:\bdo\b|=>|\bfunction\b|[{,]$)|@(?:Test|ParameterizedTest|test)\b|cy\.\w+\("
    rb"|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b|TEST(?:_[FP]|_CASE)?\(|\"testing\"$"
    rb"|(?:\w+ )?class \w+(?:\(| < | extends | ?: ).{0,80}(?:TestCase|::Test|IntegrationTest)\b)",
)
_TEST_FUNCTION = rb"\b(?:def|fn|func|function|fun|void|sub) test|\bint main\(|\bclass Test"
_ASSERTION = rb"(?i)\bassert|\bexpect\(|\.raises\("
_TEST_SIGN_BYTES = 65_536


def is_test(path: str, text: bytes | None = None) -> bool:
    """Where the name leaves room for doubt, the text decides. In doubt a file is source."""
    name = _test_name(path)
    if text is None or name in (_TestName.NOT, _TestName.SURE):
        return name >= _TestName.LIKELY
    if not (text := text[:_TEST_SIGN_BYTES]):
        return False
    if path.endswith(".rs"):  # product code holds its own tests, behind this mark
        return b"test]" in text and (b"#[cfg(test)]" not in text or name is _TestName.LIKELY)
    if name is _TestName.LIKELY and re.search(rb"(?m)^(?:async )?def test", text):
        return True
    if re.search(_TEST_FUNCTION, text) and re.search(_ASSERTION, text):
        return True
    return any(re.search(sign, text) for sign in _TEST_SIGNS)


def may_be_test(path: str) -> bool:
    """Whether anything in the path speaks of a test."""
    return _test_name(path) is not _TestName.NOT


def _test_name(path: str) -> _TestName:
    *folders, name = path.split("/")
    if path.startswith(("t/", "testing/", "e2e/")):
        return _TestName.SURE
    if not re.search(
        r"test|spec|e2e|cy|mocks|fixtures|snapshots|it\.|\.(?:feature|bats|t)$", path.lower()
    ):
        return _TestName.NOT
    if ".github/workflows/" in path:
        return _TestName.NOT
    outside = _outside_packages(folders)
    found = [_test_folder(outside[:at], folder, name) for at, folder in enumerate(outside)]
    if len(outside) == len(folders):
        patterns = (_DOUBTFUL_NAME, _LIKELY_NAME, _SURE_NAME)
        found += [_TestName(at) for at, sign in enumerate(patterns, 1) if re.search(sign, name)]
    return max(found, default=_TestName.NOT)


def _test_folder(above: list[str], folder: str, name: str) -> _TestName:
    if re.search(_SURE_FOLDER, folder):
        return _TestName.SURE
    if folder.lower() in _TEST_FOLDERS:
        is_route = "app" in above and name.startswith(("page.", "route.", "layout."))
        in_product = is_route or not _PRODUCT_FOLDERS.isdisjoint(map(str.lower, above))
        return _TestName.DOUBTFUL if in_product else _TestName.SURE
    if not re.search(_DOUBTFUL_FOLDER, folder):
        return _TestName.NOT
    is_rspec = folder == "spec" and name.endswith(".rb") and {"app", "lib"}.isdisjoint(above)
    is_jvm = name.endswith((".kt", ".java", ".groovy", ".scala"))
    is_source_set = is_jvm and above[-1:] == ["src"] and re.fullmatch(r"[a-z]\w*Test", folder)
    is_xcode = folder.endswith("Tests") and name.endswith((".swift", ".m")) and not above
    return _TestName.SURE if is_rspec or is_source_set or is_xcode else _TestName.DOUBTFUL


def _outside_packages(folders: list[str]) -> list[str]:
    """Below `src/main`, `test`, `spec` and `vendor` are only the names of packages."""
    if "main" in folders and (index := folders.index("main")) and folders[index - 1] == "src":
        return folders[:index] if folders[index + 1 : index + 2] != ["resources"] else folders
    return folders


# What others wrote: vendored and generated files, and data

_VENDOR_FOLDERS = _words(
    "vendored _vendor _vendored node_modules bower_components jspm_packages site-packages .venv "
    ".yarn godeps carthage flow-typed ace-builds tiny_mce .terraform"
)
# These are also words of a product: a shop has vendors, and any program has integrations.
_VENDOR_WORDS = _words("vendor third_party third-party thirdparty 3rdparty 3rd_party 3rd-party")
_WEAK_VENDOR_WORDS = _words("vendors extern external externals deps dependencies")
_ASSET_FOLDERS = _words("static assets public wwwroot www js javascripts css stylesheets scss sass")
_DJANGO_NAMES = _words("admin apps forms models serializers signals tasks urls views migrations")
_VENDORED_NAME = (
    r"^(?:gradlew|mvnw)(?:\.bat|\.cmd)?$|^(?:config\.guess|config\.sub|ltmain\.sh|install-sh"
    r"|(?:aclocal|libtool|ltoptions|ltsugar|ltversion|lt~obsolete)\.m4|cpplint\.py|erlang\.mk"
    r"|dotnet-install\.(?:ps1|sh)|mavenwrapperdownloader\.java|html5shiv\.js|pdf\.worker\.js"
    r"|(?:font-?awesome|normalize|bulma|materialize|bootstrap)\.css|jquery(?:-ui)?\.(?:js|css)"
    r"|(?:jquery|jquery-ui|bootstrap|modernizr|mootools|knockout|angular|d3|cordova)"
    r"[.-]v?\d[\w.-]*\.(?:js|css))$"
)
_GENERATED_FOLDERS = _words("__generated__ generated-sources htmlcov .ipynb_checkpoints .idea")
_GENERATED_ENDINGS = (
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.gw.go", ".pb.cc", ".pb.c", ".pb.h"),
    *("_pb.js", "_pb.ts", "_pb.d.ts", "_pb.rb", ".pb.swift", ".pb.dart", ".g.dart", ".pb.ex"),
    *(".freezed.dart", ".designer.cs", ".g.cs", ".g.i.cs", ".tab.c", ".tab.h", ".yy.c"),
    *(".designer.vb", ".feature.cs", ".zep.c", ".zep.h", ".zep.php", "_tlb.pas", "ppport.h"),
    *(".pnp.js", ".pnp.cjs", ".pnp.loader.mjs", "-vsdoc.js", ".intellisense.js"),
)
_MINIFIED_ENDINGS = (
    ".min.js",
    "-min.js",
    ".min.mjs",
    ".min.cjs",
    ".bundle.js",
    ".min.css",
    "-min.css",
)
_WEB_ASSETS = ("js", "mjs", "cjs", "css")
_TRANSLATION_PATH = (
    r"(?:^|/)(?:locales?|langs?|languages|i18n|l10n|translations?)/(?:[^/]+/)?"
    r"[a-z]{2}(?:[_-][A-Za-z]{2,4})?(?:/|\.\w+$)"
)
_LOGIC = rb"\b(?:function|def|class|if|for|fn|func|fun)\b|\w\(|\) *=>"
_COMMENT_STARTS = (b"#", b"//", b"/*", b"*", b"--", b'"""', b"<!--", b"%", b"(*")
# "DO NOT EDIT" alone is often a request to colleagues, and "generated" alone is often prose.
_GENERATED_NOTICE = (
    rb"@generated\b|<auto-?generated"
    rb"|generated\b.*\bdo not (?:edit|modify)|do not (?:edit|modify)\b.*generated\b"
    rb"|^\W*(?:this (?:\w+ )?(?:file|code|module) (?:is|was|has been) )?(?:an? )?"
    rb"(?:auto-?|automatically |machine[- ])generated(?: by| from| with| file| code|\W*$)"
    rb"|^\W*this (?:file|code) (?:is|was|has been) generated\b"
    rb"|^\W*(?:a lexical scanner )?generated (?:by (?:django|cython|flex|the protocol)"
    rb"|from \S+ by antlr|automatically)"
    rb"|generated by (?:coffeescript|peg\.js|peggy|jison|jflex|haxe|the grpc|gnu autoconf|automake"
    rb"|thrift|doxygen|javadoc|pkgdown)|^// code generated |^// this is a generated file"
)
_HEAD_BYTES = 4096
_BINARY_BYTES = 8000  # as far as git looks for a NUL
_MINIFIED_LINE_BYTES = 250


def skip_reason(path: str, content: bytes | None = None) -> Skip | None:
    """Why a file is not worth scoring; judged by its path alone if `content` is None."""
    return _path_reason(path) or (content_reason(path, content) if content else None)


def _path_reason(path: str) -> Skip | None:
    *folders, name = path.lower().split("/")
    if not _VENDOR_FOLDERS.isdisjoint(folders) or re.search(_VENDORED_NAME, name):
        return Skip.VENDORED
    if _holds_libraries(path) or f"/{path}".startswith(("/Pods/", "/ios/Pods/", "/macos/Pods/")):
        return Skip.VENDORED
    if name.endswith(_MINIFIED_ENDINGS):
        return Skip.MINIFIED
    if name.endswith(_GENERATED_ENDINGS) or ".generated." in name or "zz_generated" in name:
        return Skip.GENERATED
    is_bundle = "dist" in folders and name.endswith(
        (".js", ".mjs", ".cjs", ".d.ts", ".css", ".html")
    )
    return Skip.GENERATED if is_bundle or not _GENERATED_FOLDERS.isdisjoint(folders) else None


def _holds_libraries(path: str) -> bool:
    """Whether a folder such as `vendor` stands where the file's ecosystem keeps copied code."""
    *folders, name = path.split("/")
    for at, folder in enumerate(map(str.lower, folders)):
        if folder not in _VENDOR_WORDS and folder not in _WEAK_VENDOR_WORDS:
            continue
        above, below, language = folders[:at], folders[at + 1 :], language_of(name)
        is_asset = language == "javascript" or language in file_types.STYLESHEETS
        if is_asset and not _ASSET_FOLDERS.isdisjoint(above[-2:]) and "vendor" in folder:
            return True
        if language in ("c", "cpp") and (folder in _VENDOR_WORDS or (below and not above)):
            return True
        if folder in _VENDOR_WORDS and _is_package_store(above, [*below, name], language):
            return True
    return False


def _is_package_store(above: list[str], below: list[str], language: str | None) -> bool:
    if not above:
        return language != "python" or below[0].removesuffix(".py") not in _DJANGO_NAMES
    if len(below) > 1 and re.fullmatch(
        r"bundle|gems|composer|[\w.-]+\.(?:com|org|io|in|net)", below[0]
    ):
        return True
    in_product = not {"app", "src", "resources"}.isdisjoint(map(str.lower, above))
    return language in ("php", "rust") and len(below) > 2 and below[0].islower() and not in_product


def content_reason(path: str, content: bytes) -> Skip | None:
    """The part of `skip_reason` that does not judge the path."""
    if len(content) > most_bytes(path):
        return Skip.TOO_LARGE
    if content.startswith(b"version https://git-lfs.github.com/spec/"):
        return Skip.LFS_POINTER
    if content.startswith(WIDE_MARKS) or b"\n" not in content:
        content = normalise(content)
    if b"\0" in content[:_BINARY_BYTES]:
        return Skip.BINARY
    head = content[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lower()
    if _says_generated(head) or _is_tool_output(path, head, content):
        return Skip.GENERATED
    if _is_data(path, head, content):
        return Skip.NOT_SOURCE
    return Skip.MINIFIED if _is_minified(path, content) else None


def _is_tool_output(path: str, head: bytes, content: bytes) -> bool:
    if extension_of(path) in _WEB_ASSETS:
        last_line = content[content.rfind(b"\n", 0, -2) + 1 :]
        return last_line.startswith((b"//# sourceMappingURL=", b"/*# sourceMappingURL="))
    documenters = rb"<meta [^<>]{0,80}content=.(?:doxygen|javadoc|docutils|pandoc|groff|rustdoc)"
    return extension_of(path) in ("html", "htm") and bool(re.search(documenters, head))


def _is_data(path: str, head: bytes, content: bytes) -> bool:
    """XML, a table or translations, under the name of a program."""
    language = language_of(path, content)
    if head.lstrip().startswith((b"<?xml", b"<!doctype ts", b"<ts ", b"<ts>", b"<tileset ")):
        return language not in file_types.TEMPLATES and b"<?php" not in content
    if language in ("c", "cpp") and 20 * _statement_ends(content) < content.count(b","):
        code = re.sub(rb"(?m)^[ \t]*#(?:.*\\\n)*.*", b"", _without_text(content, language))
        return b";" not in code and b"," in code and not re.search(rb"\)\s*\{", code)
    if language in ("javascript", "typescript", "php") and re.search(_TRANSLATION_PATH, path):
        return not re.search(_LOGIC, _without_text(content, language).replace(b"array(", b""))
    return False


def _statement_ends(content: bytes) -> int:
    return content.count(b";\n") + content.count(b";\r")


def _without_text(content: bytes, language: str) -> bytes:
    pattern = b"|".join((*comment_patterns(language), *string_patterns(language)))
    return re.sub(pattern, b"", normalise(content), flags=re.DOTALL | re.MULTILINE)


def _says_generated(head: bytes) -> bool:
    """Whether the comments that open the file say that a tool wrote it."""
    if b"generated" not in head and b"bison" not in head:
        return False
    comments = _opening_comments(head)
    joined = b" ".join(comments)
    if b"made by gnu bison" in joined or (
        re.search(rb"do not (?:edit|modify)\W+(?:this file\W+|it is\W+)*\w*-?generated", joined)
    ):
        return True
    return any(re.search(_GENERATED_NOTICE, line) for line in comments)


def _opening_comments(head: bytes) -> list[bytes]:
    comments, closer = [], b""
    for line in map(bytes.strip, head.splitlines()):
        if closer or line.startswith(_COMMENT_STARTS):
            comments.append(line)
            if not closer and line.startswith((b"/*", b'"""')):
                closer, line = (b"*/" if line.startswith(b"/*") else b'"""'), line[2:]
            closer = b"" if closer in line else closer
        elif line and not line.startswith((b"<?php", b"package ", b"'use ", b'"use ')):
            break
    return comments


def _is_minified(path: str, content: bytes) -> bool:
    if extension_of(path) not in _WEB_ASSETS or len(content) < 4 * _MINIFIED_LINE_BYTES:
        return False
    return len(content) > _MINIFIED_LINE_BYTES * (content.count(b"\n") + 1)
