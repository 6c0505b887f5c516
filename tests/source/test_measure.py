import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lizard_languages import languages

from metrics_extractors.source.classify import MAX_BYTES, language_of
from metrics_extractors.source.columns import FILE_PROMISE_COLUMNS, NASA_COLUMNS
from metrics_extractors.source.encoding import normalise
from metrics_extractors.source.measure import TABLES, UnmeasurableError, measure
from metrics_extractors.source.metrics.results import LineFact
from tests.source.programs import PROGRAMS


def function_row(path, text, place=0):
    table = measure(path, text.encode()).function_table
    return dict(zip(NASA_COLUMNS, table[place], strict=True))


def class_rows(path, text):
    result = measure(path, text.encode())
    return {
        unit.name: dict(zip(FILE_PROMISE_COLUMNS, row, strict=True))
        for unit, row in zip(result.classes, result.class_table, strict=True)
    }


def assert_sound(result, text):
    assert result.lines == len(result.line_facts) == len(text.splitlines())
    assert result.function_table.shape == (len(result.functions), len(NASA_COLUMNS))
    assert result.class_table.shape == (len(result.classes), len(FILE_PROMISE_COLUMNS))
    for table in (result.function_table, result.class_table, result.line_facts):
        assert np.isfinite(table).all()
        assert (table >= 0).all()
    for item in (*result.functions, *result.classes):
        assert 1 <= item.line <= item.end_line <= result.lines


def test_nasa_attributes_counted_from_the_definitions():
    text = """int f(int a, int b) {
  /* why */

  if (a && b) g(a);  // and here
  return a;
}
"""
    expected = {
        "loc_blank": 1,
        "loc_comments": 1,
        "loc_code_and_comment": 1,
        "loc_executable": 3,
        "loc_total": 4,
        "number_of_lines": 6,
        "percent_comments": 40,
        "parameter_count": 2,
        "cyclomatic_complexity": 3,
        "branch_count": 5,
        "decision_count": 2,
        "call_pairs": 1,
        "condition_count": 6,
        "modified_condition_count": 2,
        "decision_density": 3,
        # int ( , { if && ; return, and f a b g
        "num_operators": 13,
        "num_unique_operators": 8,
        "num_operands": 8,
        "num_unique_operands": 4,
        "halstead_volume": 75.28,
        "halstead_difficulty": 8,
        "halstead_length": 21,
        "halstead_level": 0.12,
        "halstead_effort": 602.27,
        "halstead_prog_time": 33.46,
        "halstead_content": 9.41,
        "halstead_error_est": 0.03,
        "design_complexity": 2,
        "design_density": 0.67,
        "essential_complexity": 1,
        "essential_density": 0,
        "maintenance_severity": 0.33,
        "cyclomatic_density": 0.75,
        "normalized_cylomatic_complexity": 0.5,
        "multiple_condition_count": 3,
        "node_count": 8,
        "edge_count": 9,
    }
    assert function_row("a.c", text) == expected


@pytest.mark.parametrize(
    ("body", "essential"),
    [
        ("if (a) return 1; if (b) return 2;", 1),
        ("while (a) { if (b) continue; }", 1),
        ("while (a) { switch (b) { case 1: break; } }", 1),
        ("while (a) { if (b) break; g(); }", 3),
        ("if (c) { while (a) { if (b) break; } }", 3),
        ("if (c) { while (a) { if (b) return 1; } } if (d) g();", 4),
    ],
)
def test_essential_complexity(body, essential):
    assert function_row("a.c", f"int f() {{ {body} }}")["essential_complexity"] == essential


def test_a_nested_function_takes_its_lines_and_tokens_with_it():
    text = "function f() {\n  g(() => {\n    a(1);\n    b(2);\n  });\n}\n"
    outer, inner = function_row("a.js", text), function_row("a.js", text, 1)
    assert (outer["loc_total"], outer["call_pairs"]) == (3, 1)
    assert (inner["loc_total"], inner["call_pairs"]) == (4, 2)


def test_docstrings_are_comments_but_other_strings_are_code():
    text = b'def f():\n    """One\n    two."""\n    return """a\n    # b"""\n'
    facts = measure("a.py", text).line_facts
    assert facts[:, LineFact.CODE].tolist() == [1, 0, 0, 1, 1]
    assert facts[:, LineFact.COMMENT].tolist() == [0, 1, 1, 0, 0]


def test_the_published_data_s_complexity_rules():
    text = """class A {
      A() { if (a) b(); }
      void f() throws E { if (a) b(); }
      void g() { try { switch (a) { case 1: case 2: case 3: } } catch (E e) {} }
    }"""
    row = class_rows("A.java", text)["A"]
    assert (row["max_cc"], row["avg_cc"]) == (2, 1)


def test_what_a_java_compiler_adds():
    text = """public class Empty {}
    interface One { void f(); }
    class Constant { static final int A = 1; }
    class Static { static Object a = new Object(); }"""
    rows = class_rows("A.java", text)
    assert (rows["Empty"]["loc"], rows["Empty"]["npm"], rows["One"]["loc"]) == (4, 1, 1)
    assert (rows["Constant"]["wmc"], rows["Static"]["wmc"]) == (1, 2)


def test_a_local_variable_hides_a_field():
    text = "class A { int a; A(int a) { %sa = 1; } int f() { return a; } }"
    assert class_rows("A.java", text % "")["A"]["lcom"] == 1
    assert class_rows("A.java", text % "this.")["A"]["lcom"] == 0


def test_code_without_classes_or_decisions_gets_real_values():
    assert class_rows("a.py", "class A:\n    a: int\n    b: int\n")["A"]["loc"] == 2
    assert class_rows("a.py", "for a in b:\n    f(a)\n")["<module>"]["max_cc"] == 2
    assert function_row("a.py", "def f():\n    a = g()\n")["halstead_volume"] > 0


def test_inline_tests_are_marked_and_leave_the_classes_alone():
    code = PROGRAMS["pool.rs"]
    tests = """#[cfg(test)]
mod tests {
    struct Fake;
    const A: u8 = 1;
    impl Pool { fn helper(&self) {} }
    #[test]
    fn works() { if a { b() } }
}
"""
    assert class_rows("a.rs", code + tests) == class_rows("a.rs", code)
    result = measure("a.rs", (code + tests).encode())
    assert result.line_facts[:, LineFact.TEST].tolist() == [0] * code.count("\n") + [1] * 8
    assert [function.is_test for function in result.functions] == [False, False, True, True]


def test_a_syntax_error_costs_only_its_own_function():
    result = measure("a.c", b"int f() { a = ; }\nint g() { if (a) b(); }\n")
    assert result.partial
    assert [(f.name, f.complexity) for f in result.functions] == [("f", 1), ("g", 2)]


def test_lizard_finds_the_functions_that_a_failed_parse_loses():
    result = measure("a.py", b"def f():\n    a = g(b,\ndef h(x):\n    if x or y:\n        pass\n")
    assert result.partial
    assert [(f.line, f.complexity) for f in result.functions][1:] == [(3, 3)]


def test_other_languages_go_through_lizard():
    result = measure("a.lua", b'-- if\nfunction f(a)\n  if a then g("--") end\nend\n')
    assert (result.basic, result.language, result.code_lines) == (True, "lua", 3)
    assert [(f.name, f.line, f.complexity) for f in result.functions] == [("f", 2, 2)]
    assert result.comment_spans.tolist() == [[0, 5]]
    assert result.line_facts[2, [LineFact.DECISIONS, LineFact.CALLS]].tolist() == [1, 1]


@pytest.mark.parametrize("reader", languages())
def test_every_language_of_lizard_is_measured(reader):
    for extension in reader.ext:
        result = measure(f"a.{extension}", b"a\n")
        assert result.language in TABLES or not result.partial


def test_refusals():
    with pytest.raises(UnmeasurableError, match="not source code"):
        measure("a.md", b"a")
    with pytest.raises(UnmeasurableError, match="4 MiB"):
        measure("a.py", b"a" * (2 * MAX_BYTES + 1))


@pytest.mark.parametrize(
    ("path", "text", "complexity"),
    [
        ("a.c", "int f() {" + "if (a) { if (b) return;" * 5000 + "}" * 5001, 10_001),
        (
            "a.py",
            "def f():\n"
            + "".join("\t" * n + "if a:\n" for n in range(1, 700))
            + "\t" * 700
            + "'a'",
            700,
        ),
        ("a.py", "def f():\n a = 1\n" + " # if\n" * 50_000 + " if a: pass", 2),
        ("a.js", "f = " + "a => " * 5000 + "1", 1),
        ("a.py", "def f():\n return [\n" + "1,\n" * 1000 + "]", 1),
        ("a.py", "def f(): return [" + '"abcdefghijklmnopq",' * 100_000 + "]", 1),
    ],
    ids=["blocks", "indents", "comments", "lambdas", "list", "line"],
)
def test_extreme_shapes(path, text, complexity):
    result = measure(path, text.encode())
    assert_sound(result, text.encode())
    assert result.functions[0].complexity == complexity


@settings(max_examples=600)
@given(st.sampled_from([*PROGRAMS, "a.swift", "a.pl"]), st.data())
def test_damaged_code_is_measured_soundly(path, data):
    text = PROGRAMS.get(path, PROGRAMS["pool.js"]).encode()
    for _ in range(data.draw(st.integers(1, 3))):
        start, end = (data.draw(st.integers(0, len(text))) for _ in range(2))
        text = normalise(text[:start] + data.draw(st.binary(max_size=2)) + text[end:])
    assert_sound(measure(path, text), text)


@pytest.mark.parametrize("text", [b"", b"\n", b" \n\n", b"(", b"// a"])
@pytest.mark.parametrize("path", [*PROGRAMS, "a.lua"])
def test_nearly_empty_files(path, text):
    result = measure(path, text)
    assert_sound(result, text)
    assert result.language == language_of(path)


def test_threads_and_pickles_give_the_same_result():
    def pickled(path):
        return pickle.dumps(measure(path, PROGRAMS[path].encode()))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(pickled, list(PROGRAMS) * 3))
    for path, result in zip(list(PROGRAMS) * 3, results, strict=True):
        assert repr(pickle.loads(result)) == repr(measure(path, PROGRAMS[path].encode()))


@pytest.mark.parametrize("above", [1, 7])
def test_a_component_s_script_is_placed_below_any_template(above):
    script = b"<script>// why\nclass A { f(a) { return a ? 1 : 2 } }\nrun()\n</script>\n<style/>\n"
    text = b'<p v-if="a"/>\n' * above + script
    found = measure("a.vue", text)
    assert [f[:4] for f in found.functions] == [("A.f", above + 2, above + 2, 2)]
    assert found.classes == (("<module>", 1, above + 5), ("A", above + 2, above + 2))
    assert [text[start:end] for start, end in found.comment_spans] == [b"// why"]
    assert found.line_facts[:, LineFact.DECISIONS].tolist() == [1] * above + [0, 1, 0, 0, 0]
