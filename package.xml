<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<package format="1" xmlns="https://wiki.freecad.org/Package_Metadata">
  <name>Sketch Retrieval</name>
  <description>Draw a few rough strokes, see the parts of your own library that look like them, and insert one with its editable features.</description>
  <version>0.1.0</version>
  <date>2027-01-02</date>
  <maintainer email="maintainers@users.noreply.sketchretrieval.example">Sketchretrieval maintainers</maintainer>
  <license file="LICENSE">LGPL-2.1-or-later</license>
  <icon>icons/preferences-sketch_retrieval.svg</icon>
  <freecadmin>1.0.0</freecadmin>
  <pythonmin>3.11.0</pythonmin>
  <tag>library</tag>
  <tag>search</tag>
  <tag>sketch</tag>

  <depend type="python">lxml</depend>
  <depend type="python">networkx</depend>
  <depend type="python">numba</depend>
  <depend type="python">numpy</depend>
  <depend type="python">pillow</depend>
  <depend type="python">scikit-learn</depend>
  <depend type="python">scipy</depend>
  <depend type="python">trimesh</depend>
  <depend type="python" optional="true">opencv-python-headless</depend>

  <content>
    <workbench>
      <classname>SketchRetrievalWorkbench</classname>
      <subdirectory>./</subdirectory>
    </workbench>
  </content>
</package>
