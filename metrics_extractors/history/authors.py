"""Who is who: `.mailmap`, bots, and one person under several names or addresses."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.history.tables import Strings

_BOT_MARKS = (b"[bot]", b" bot\n", b"-bot\n", b"-bot@", b"\nbot@", b"\naction@github.com")
_BOT_NAMES = (b"dependabot", b"renovate", b"github-actions", b"github actions", b"greenkeeper")
# Strangers share these, so they link nobody.
_NOBODY = frozenset(
    {"", "unknown", "root", "admin", "user", "none", "your name", "(no author)"}
    | {"none@none", "root@localhost", "you@example.com", "noreply@github.com", "devnull@localhost"}
)

# From (address, name or "") as committed, in lower case, to the proper (name, address).
Mailmap = dict[tuple[str, str], tuple[str, str]]


def is_bot(identity: bytes) -> bool:
    identity = identity.lower()
    return identity.startswith(_BOT_NAMES) or any(mark in identity for mark in _BOT_MARKS)


def parse_mailmap(content: bytes) -> Mailmap:
    mailmap: Mailmap = {}
    for line in content.decode("utf-8-sig", "replace").splitlines():
        fields = [field.strip() for field in re.split("[<>]", line)]
        if line.startswith("#") or len(fields) < 3:
            continue
        has_two = len(fields) >= 5
        name, address = fields[0], fields[1] if has_two else ""
        key = (fields[3].lower(), fields[2].lower()) if has_two else (fields[1].lower(), "")
        earlier_name, earlier_address = mailmap.get(key, ("", ""))
        mailmap[key] = (name or earlier_name, address or earlier_address)
    return mailmap


def _key(part: str, identity: tuple[str, str]) -> str:
    return "\n".join(identity) if part in _NOBODY else part


class Identities:
    """The name and address of every indexed identity, after the mailmap."""

    def __init__(self, identities: Strings, mailmap: bytes) -> None:
        self._identities = identities
        self._mailmap = parse_mailmap(mailmap)
        text = identities.text.decode("utf-8", "replace").lower()
        pairs = [identity.partition("\n")[::2] for identity in text.split("\0")[1::2]]
        mapped = {address for address, _ in self._mailmap}
        pairs = [self._lowered(*pair) if pair[1] in mapped else pair for pair in pairs]
        self._keys: dict[str, int] = {}
        self.names = self._number([_key(pair[0], pair) for pair in pairs])
        self.addresses = self._number([_key(pair[1], pair) for pair in pairs])

    def _number(self, keys: Sequence[str]) -> NDArray[np.intp]:
        known = self._keys
        return np.array([known.setdefault(key, len(known)) for key in keys], np.intp)

    def _proper(self, name: str, address: str) -> tuple[str, str]:
        mailmap, key = self._mailmap, address.lower()
        proper = mailmap.get((key, name.lower())) or mailmap.get((key, ""), ("", ""))
        return proper[0] or name, proper[1] or address

    def _lowered(self, name: str, address: str) -> tuple[str, str]:
        name, address = self._proper(name, address)
        return name.lower(), address.lower()

    def name(self, identity: int) -> str:
        name, _, address = self._identities[identity].decode("utf-8", "replace").partition("\n")
        return self._proper(name, address)[0]

    def people(self, present: NDArray[np.bool_]) -> NDArray[np.intp]:
        """A person's number for each key: present identities that share a key are one person."""
        names, addresses = self.names[present], self.addresses[present]
        nobody = len(self._keys)
        people = np.full(nobody, nobody)
        linked = names
        while True:
            np.minimum.at(people, names, linked)
            np.minimum.at(people, addresses, linked)
            linked = np.minimum(people[names], people[addresses])
            if (people[names] == people[addresses]).all():
                return np.where(people == nobody, -1, people)

    def keys(self, name: str, address: str) -> list[int]:
        identity = self._lowered(name, address)
        keys = [_key(part, identity) for part in reversed(identity)]
        return [self._keys[key] for key in keys if key in self._keys]
