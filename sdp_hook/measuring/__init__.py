"""Raw metrics of the files on disk, as tables. No model and no repository is needed."""
