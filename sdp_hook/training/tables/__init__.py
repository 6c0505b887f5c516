"""Reads tables of metrics as people save them. It needs no training library."""
