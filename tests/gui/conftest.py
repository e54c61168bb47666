collect_ignore = ["window"]  # Those run inside FreeCAD; test_window.py reports them.
