"""One small function in each language that only lizard reads."""

_BRACES = "{\n  if (a > 0 && b) { g(\"x\\n\", 'y'); } // why\n  /* more */ return a / 2;\n}\n"
_SCRIPT = f"<script>\nfunction f(a) {_BRACES}</script>\n"

BASIC_PROGRAMS = {
    "a.cob": "       PROCEDURE DIVISION.\n       MAIN-PARA.\n           IF A > 0\n"
    "               DISPLAY \"x\" 'y'\n           END-IF.\n",
    "a.dart": f"int f(List<int?> a) {_BRACES}",
    "a.erl": 'f(A) ->\n  case A of\n    0 -> g("x\\n"); % why\n    _ -> A\n  end.\n',
    "a.f90": "subroutine f(a)\n  if (a > 0) then\n    call g('x') ! why\n  end if\nend\n",
    "a.fs": 'let f a =\n    if a > 0 then g "x\\n" else a (* why *)\n',
    "a.gd": 'func f(a):\n\tif a > 0:\n\t\tg("x\\n") # why\n\treturn a\n',
    "a.feature": 'Feature: a\n  Scenario: b\n    Given "c" # why\n    Then d\n',
    "a.groovy": f"def f(a) {_BRACES}",
    "a.lua": 'function f(a)\n  if a > 0 then g("x\\n") end -- why\n  return a\nend\n',
    "a.m": f"- (int)f:(int)a {_BRACES}",
    "a.ml": 'let f a =\n  if a > 0 then g "x\\n" else a (* why *)\n',
    "a.pl": 'sub f {\n  if ($a =~ /b/) { g("x\\n"); } # why\n  return $a;\n}\n',
    "a.sql": "CREATE PROCEDURE f(a INT) IS\nBEGIN\n  IF a > 0 THEN g('x'); END IF; -- why\nEND;\n",
    "a.r": 'f <- function(a) {\n  if (a > 0) g("x\\n") # why\n  a\n}\n',
    "a.scala": f"def f(a: Int): Int = {_BRACES}",
    "a.sol": f"function f(uint a) public {_BRACES}",
    "a.st": "FUNCTION f : INT\n  IF a > 0 THEN g('x'); END_IF (* why *)\nEND_FUNCTION\n",
    "a.svelte": _SCRIPT + "{#if a}<p>{b}</p>{/if}\n",
    "a.swift": f"func f(a: Int?) -> Int {_BRACES}",
    "a.ttcn": f"function f(integer a) {_BRACES}",
    "a.twig": '{% macro f(a) %}\n{% if a %}{{ g("x\\n") }}{% endif %}{# why #}\n{% endmacro %}\n',
    "a.vue": _SCRIPT + '<template><p v-if="a">{{ b }}</p></template>\n',
    "a.zig": f"fn f(a: i32) i32 {_BRACES}",
}
