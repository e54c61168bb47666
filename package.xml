<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<package format="1" xmlns="https://wiki.freecad.org/Package_Metadata">
  <name>Sketch Retrieval</name>
  <description>Draw a few rough strokes, see the parts of your own library that look like them, and insert one with its editable features.</description>
  <version>0.2.0</version>
  <date>2027-01-05</date>
  <maintainer email="maintainers@users.noreply.sketchretrieval.example">Sketchretrieval maintainers</maintainer>
  <license file="LICENSE">LGPL-2.1-or-later</license>
  <icon>icons/preferences-sketch_retrieval.svg</icon>
  <freecadmin>1.0.0</freecadmin>
  <pythonmin>3.11.0</pythonmin>
  <tag>library</tag>
  <tag>search</tag>
  <tag>sketch</tag>

  <!-- Official builds ship these. The Addon Manager would put another numpy over an AppImage's if it were asked for
       numpy or for an absent package that needs it, so the panel installs the optional ones. -->
  <depend type="python">lxml</depend>
  <depend type="python">pillow</depend>
  <depend type="python">scipy</depend>

  <content>
    <workbench>
      <classname>SketchRetrievalWorkbench</classname>
      <icon>icons/preferences-sketch_retrieval.svg</icon>
      <subdirectory>./</subdirectory>
    </workbench>
  </content>
</package>
