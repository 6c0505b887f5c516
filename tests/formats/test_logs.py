"""Any format can be printed in a CI job, or on a terminal."""

import unicodedata
from importlib import import_module

import pytest

from tests.formats.readers import annotations
from tests.formats.samples import AWKWARD, saying


@pytest.mark.parametrize("name", ["csv", "github", "gitlab", "html", "markdown", "sarif"])
def test_output_holds_no_command_or_control_character(name):
    for text in AWKWARD:
        output = import_module(f"sdp_hook.reports.{name}").render(saying(text), None)
        assert len(annotations(output)) == (name == "github")
        assert "##vso[" not in output
        kinds = {unicodedata.category(char) for char in set(output) - {"\n"}}
        assert not kinds & {"Cc", "Cf", "Cs", "Zl"}
