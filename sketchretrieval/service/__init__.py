"""The panel's child process, which holds the libraries. Nothing here imports Qt.

A thread would share Python's lock with the window, and imports and indexing would make the pen stutter. Both sides
import `requests`, which is cheap: it does not bring in numpy. Only the child imports `answers`.
"""
