"""The forms in which a reading is written out, each from the blocks that `layout` finds.

`catalogue.FORMATS` lists them. PDF is not among them, since it needs the original file.
"""
