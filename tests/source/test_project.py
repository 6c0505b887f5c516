"""Coupling and inheritance across files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_extractors.source.project.coupling import class_rows
from metrics_extractors.source.project.facts import read_facts
from tests.source.programs import PROGRAMS


def project(files):
    rows = class_rows([read_facts(path, text.encode()) for path, text in files.items()])
    return {row.name: row.values for row in rows}


def pick(row, columns):
    return tuple(row[column] for column in columns.split())


# In each, Child extends Base and holds a Part. A second Base, elsewhere, must not be mistaken.
FAMILIES = {
    "python": {
        "other/base.py": "class Base: pass",
        "app/base.py": "class Base:\n def run(self): self.step()\nclass Part: pass",
        "app/child.py": "from pathlib import Path\nfrom .base import (Base as B,\n Part)\n"
        "class Child(B):\n def step(self, a: Path): self.part = Part()",
    },
    "java": {
        "other/Base.java": "package other; class Base {}",
        "app/Base.java": "package app; class Base { void run() { step(); } } class Part {}",
        "c/Child.java": "package c; import app.Base; import app.*; import java.util.List;"
        "class Child extends Base implements Runnable { Part part; List a; void step() {} }",
    },
    "javascript": {
        "other/base.js": "export class Base {}",
        "app/base.js": "class Base { run() { this.step() } } class Part {}",
        "app/child.js": "import { Base as B } from './base.js'\nconst { Part } = require('./base')"
        "\nclass Child extends B { step() { this.part = new Part() } }",
    },
    "typescript": {
        "other/base.ts": "export class Base {}",
        "app/base.ts": "class Base { run() { this.step() } } class Part {}",
        "app/child.ts": "import * as m from './base'\nimport type { Part } from './base'\n"
        "class Child extends m.Base { private part: Part; step() {} }",
    },
    "cpp": {
        "other/base.hpp": "class Base {};",
        "app/base.hpp": "class Base { void run() { step(); } }; struct Part {};",
        "app/child.hpp": "class Child : public Base { const Part *part; void step(); };",
        "app/child.cpp": "void Child::step() {}",
    },
    "csharp": {
        "other/Base.cs": "namespace other; class Base {}",
        "app/Base.cs": "namespace app { class Base { void run() { step(); } } class Part {} }",
        "c/A.cs": "using app; namespace c; partial class Child : Base, IDisposable { Part part; }",
        "c/B.cs": "namespace c; partial class Child { void step() {} }",
    },
    "kotlin": {
        "other/Base.kt": "package other\nclass Base",
        "app/Base.kt": "package app\nopen class Base {\n fun run() { step() }\n}\nclass Part",
        "c/Child.kt": "package c\nimport app.Base as B\nimport app.Part\n"
        "class Child(val part: Part) : B() {\n fun step() {}\n}",
    },
    "ruby": {
        "other/base.rb": "module Other; class Base; end; end",
        "app/base.rb": "class Base; def run; step(); end; end; class Part; end",
        "app/child.rb": "class Child < Base; def step; @part = Part.new; end; end",
    },
    "php": {
        "other/Base.php": "<?php namespace other; class Base {}",
        "app/Base.php": "<?php namespace app; class Base { function run() { $this->step(); } }"
        "class Part {}",
        "c/Child.php": "<?php namespace c; use app\\Part;"
        "class Child extends \\app\\Base { private Part $part; function step() {} }",
    },
}


@pytest.mark.parametrize("language", FAMILIES)
def test_inheritance_and_coupling(language):
    rows = project(FAMILIES[language])
    (child,) = (row for name, row in rows.items() if name.endswith("Child"))
    other, base = (row for name, row in rows.items() if name.endswith("Base"))
    assert pick(child, "dit ce ca cbo moa mfa ic cbm") == (2, 2, 0, 2, 1, 0.5, 1, 1)
    assert child["wmc"] == (2 if language in ("java", "csharp") else 1)
    assert pick(base, "dit noc ca") == (1, 1, 1)
    assert pick(other, "noc ca") == (0, 0)


@pytest.mark.parametrize(
    "files",
    [
        {
            "p/a.go": 'package p\nimport "x.org/m/q"\ntype Pool struct { part *q.Part }',
            "p/b.go": "package p\nfunc (p *Pool) Add() { p.part = nil }",
            "q/a.go": "package q\ntype Part struct {}",
        },
        {
            "src/a.rs": "use crate::q::{Part, x};\npub struct Pool { part: Part }",
            "src/b.rs": "use super::a::Pool;\nimpl Pool { pub fn add(&self) { self.part = 1; } }",
            "src/q/mod.rs": "pub struct Part;",
        },
    ],
    ids=["go", "rust"],
)
def test_methods_in_other_files_join_their_type(files):
    pool, part = project(files).values()
    assert pick(pool, "wmc npm ce moa dam") == (1, 1, 1, 1, 1)
    assert part["ca"] == 1


def test_a_go_type_needs_no_struct():
    methods = {f"p/{name}.go": f"package p\nfunc (i ID) {name}() {{}}" for name in "ab"}
    assert project(methods)["p.ID"]["wmc"] == 2


def test_a_specialisation_is_not_its_argument():
    rows = project({"a.cpp": "template<> class Box<A> {};", "b.cpp": "void A::f() {}"})
    assert [row["wmc"] for row in rows.values()] == [0, 1]


def test_the_jdk_adds_depth_but_no_coupling():
    text = """import java.io.IOException; import org.lib.Tool;
    class A extends IOException { Tool f(int a, String b) {} static void g(int a) {} }"""
    row = project({"A.java": text})["A"]
    assert pick(row, "dit ce") == (4, 1)
    assert row["cam"] == pytest.approx(5 / 9)


def test_a_call_couples_to_the_types_in_its_signature():
    text = "class A { void f(B b) { b.c().d(); } } class B { C c() {} } class C {}"
    assert project({"A.java": text})["A"]["ce"] == 2


def test_only_a_library_s_classes_count_as_coupling():
    text = "import Tk\nfrom lib import Tool, LIMIT\nclass A:\n a = Tk.f(Tool.Kind, LIMIT)"
    assert project({"a.py": text})["a.A"]["ce"] == 1


def test_circular_inheritance_ends():
    rows = project({"a.py": "class A(B): pass\nclass B(A): pass\nclass C(C): pass"})
    assert [row["dit"] for row in rows.values()] == [2, 2, 1]


SAMPLES = PROGRAMS | {path: text for files in FAMILIES.values() for path, text in files.items()}


@settings(max_examples=400)
@given(st.sampled_from(list(SAMPLES)), st.integers(0, 300), st.integers(0, 300))
def test_damaged_code_gives_sound_rows(path, start, end):
    text = SAMPLES[path]
    for row in project({path: text[:start] + text[end:], f"b/{path}": text}).values():
        assert all(value >= 0 for value in row.values())
        assert max(row["ca"], row["ce"]) <= row["cbo"] <= row["ca"] + row["ce"]
