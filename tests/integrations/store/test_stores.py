"""What every kind of store promises, and how URLs name one."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from sdp_hook.integrations.store import StoreError
from sdp_hook.integrations.store.address import open_store, without_secrets
from tests.integrations.store import servers
from tests.support import PROJECT


def test_files_are_read_up_to_the_limit(url):
    store = open_store(url)
    assert store.read("a/b", 10) is None
    store.write("a/b", b"12345")
    store.write("a/empty", b"")
    assert (store.read("a/b", 10), store.read("a/b", 3)) == (b"12345", b"123")
    assert store.read("a/empty", 10) == b""


def test_one_of_many_creators_wins(url):
    store = open_store(url)
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: store.create("claim", bytes([n])), range(8)))
    assert won.count(True) == 1
    assert store.read("claim", 10) == bytes([won.index(True)])


def test_no_s3_client_is_allowed_that_would_let_every_creator_win():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = map(Requirement, project["optional-dependencies"]["store"])
    (client,) = (each.specifier for each in needed if each.name == "aiobotocore")
    assert ("2.13.3" in client, "2.19.0" in client) == (False, True)


def test_a_folder_has_several_spellings(tmp_path):
    folder = tmp_path / "my störe"
    for spelling in (str(folder), f" {folder}/\n", folder.as_uri()):
        assert open_store(spelling).root == folder
    assert open_store("~/models").root == Path.home() / "models"
    assert open_store("C:/models").root == Path("C:/models")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "is empty"),
        ("s3:/team/models", "not a valid URL"),
        ("s3://", "not a valid URL"),
        ("s3://key:hunter2@team/x", "AWS_ACCESS_KEY_ID"),
        ("s3://key:hun/ter2@team/x", "AWS_ACCESS_KEY_ID"),
        ("s3://team/x?secret=hunter2", "AWS_ACCESS_KEY_ID"),
        ("https://me:hun/ter2@example.invalid/x", "percent-encode"),
        ("https://me:hunter2#@example.invalid/x", "percent-encode"),
        ("ftp://me:hunter2@example.invalid/x", "no kind of store"),
        ("simplecache::s3://key:hunter2@team", "not a valid URL"),
        ("http://me:hunter2@example.invalid/x", "use https://"),
    ],
)
def test_a_bad_url_is_refused_before_any_contact(typed, cause):
    with pytest.raises(StoreError, match=cause) as raised:
        open_store(typed)
    assert "ter2" not in str(raised.value)


@given(st.text("Z/?#@:=%", min_size=1), st.sampled_from(["", "?sig=Z", "?a=Z@Z&b=Z"]))
def test_no_part_of_a_password_or_query_is_shown(password, query):
    assert "Z" not in without_secrets(f"https://me:{password}@host/path{query}")


def test_an_ordinary_url_is_shown_whole():
    for url in ("https://host/repo@main/models", "https://host:8443/x", "s3://team/a", "a@b/c"):
        assert without_secrets(url) == url


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("AWS_SECRET_ACCESS_KEY", "dummy-wrong", "credentials were refused"),
        ("AWS_ACCESS_KEY_ID", "dummy-unknown", "credentials were refused"),
        ("AWS_ACCESS_KEY_ID", servers.READER_KEY, "access is denied"),
        ("AWS_ACCESS_KEY_ID", "dummy-pasted\nbadly", "malformed"),
    ],
)
def test_s3_names_bad_credentials_without_quoting_them(s3_url, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with pytest.raises(StoreError, match=cause) as raised:
        open_store(s3_url).write("key", b"content")
    assert "dummy" not in str(raised.value)


def test_s3_names_a_missing_bucket(s3_url):
    with pytest.raises(StoreError, match="no such bucket"):
        open_store("s3://absent/x").read("key", 1)


def test_unreachable_stores(dead_endpoint):
    for url in ("s3://team/x", dead_endpoint):
        with pytest.raises(StoreError, match="cannot be reached"):
            open_store(url).read("key", 1)


def test_silent_stores(monkeypatch):
    with servers.silent_port() as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        for url in ("s3://team/x", f"http://127.0.0.1:{port}"):
            with pytest.raises(StoreError, match="did not answer in time"):
                open_store(url, seconds=0.3).read("key", 1)


def test_a_file_in_place_of_the_folder_is_kept(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(StoreError, match="cannot write to"):
        open_store(str(tmp_path / "notes")).create("models/key", b"")
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("start", ["file://", "file:", "file://localhost", "file:///"])
@pytest.mark.parametrize("name", ["models#2", "which?", "a b"])
def test_a_file_url_names_the_whole_folder(tmp_path, start, name):
    (tmp_path / name).mkdir()
    (tmp_path / name / "a").write_bytes(b"kept")
    assert open_store(f"{start}{tmp_path}/{name.replace(' ', '%20')}").read("a", 10) == b"kept"
