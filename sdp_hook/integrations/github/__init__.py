"""The GitHub Action's logic; `action.yml` only wires it up."""
