"""From a change or a revision to a report."""
