"""The language server: the work tree's change, scored as it is typed."""
