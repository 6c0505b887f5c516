"""Long histories in which fixes follow a known rule, written through `git fast-import`."""

import random
import subprocess

from tests.sources import function
from tests.support import DAY, START, Repo


def tangled_code_breaks(path, branches):
    return 0.7 if branches > 4 else 0.05


def grow_history(path, commits=240, seed=0, chance_of_fix=tangled_code_breaks, days=8):
    """Each commit adds a function to a file; a later one may repair that function's last line."""
    repo, dice = Repo(path), random.Random(seed)
    files = {f"{folder}/m{index}.py": [] for folder in ("core", "scripts") for index in range(8)}
    stream, broken = [], []
    for number in range(commits):
        if broken and dice.random() < 0.6:
            name, position = broken.pop(0)
            files[name][position] = files[name][position].replace("return ", "return 1 + ")
            subject = "Fix crash on an empty list"
        else:
            name, branches = dice.choice(list(files)), dice.choice([0, 1, 1, 2, 3, 6, 9])
            if dice.random() < chance_of_fix(name, branches):
                broken.append((name, len(files[name])))
            files[name].append(function(f"f{seed}_{number}", branches, number))
            subject = f"Add step {number}"
        repo.time = START + number * days * DAY
        stream.append(_commit(subject, name, "\n\n".join(files[name]), number % 3, repo.time))
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=path, input="".join(stream).encode(), check=True
    )
    repo.git("reset", "-q", "--hard")
    return repo


def _commit(subject, name, text, author, time):
    return (
        "commit refs/heads/main\n"
        f"committer dev{author} <dev{author}@example.com> {time} +0000\n"
        f"data {len(subject)}\n{subject}\n"
        f"M 100644 inline {name}\ndata {len(text)}\n{text}\n"
    )
