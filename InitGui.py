from sketchretrieval.gui.workbench import register

register()
