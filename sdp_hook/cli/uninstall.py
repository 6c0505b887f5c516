"""`sdp-hook uninstall`."""

from sdp_hook.cli import command_app, options
from sdp_hook.terminal import inert

app = command_app()


@app.command()
def uninstall() -> None:
    """Remove the plain git hook, and put back the one that it displaced."""
    from sdp_hook.integrations.git_hook import uninstall_hook

    for sentence in uninstall_hook(options.open_repository()):
        print(inert(sentence))
