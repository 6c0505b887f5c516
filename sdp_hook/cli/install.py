"""`sdp-hook install`."""

from sdp_hook.cli import command_app, options
from sdp_hook.terminal import inert

app = command_app()


@app.command()
def install(fail_on: options.FailOnOption = None) -> None:
    """Add the plain git hook, keeping any hook that is there, and index the history."""
    from metrics_extractors.history.changes import pending_parents
    from sdp_hook.integrations.git_hook import install_hook
    from sdp_hook.scoring.workspace import Workspace

    repository = options.open_repository()
    with Workspace(repository) as workspace:
        workspace.history(pending_parents(repository), workspace.settings_tree)
    for sentence in install_hook(repository, fail_on):
        print(inert(sentence))
