"""The panel's child process, which holds the libraries. Nothing here imports Qt.

A thread would share Python's lock with the window, and imports, compilation and indexing would make the pen stutter.
"""
