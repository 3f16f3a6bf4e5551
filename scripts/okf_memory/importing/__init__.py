"""Bringing existing notes into a bundle.

`importer` runs an import. Each file is read as a `Source` (`reader`) and cut into `Note`s
(`note_cutting`). Each note is paired with the concept that an earlier import made of it
(`matching`) or given a new id (`placing`), and then staged (`merging`).
"""
