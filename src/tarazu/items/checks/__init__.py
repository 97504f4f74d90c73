"""Checks for data that could be counted, but would give a wrong number because they were misread.

Each stops the run, or makes a note, on a suspicion, and docs/checks.md lists it with the way past it. Readers, pairing
and the readers of cells call them, and they import none of those.
"""
