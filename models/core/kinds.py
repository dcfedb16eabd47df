"""The kinds of model, by the name that `model.kind` gives. A new kind is a folder, and a line here.

A kind's `kind.py` must not load torch, so that params and cards are quick to read.
"""

from models.paper.kind import PAPER
from models.pointer.kind import POINTER, TURNS
from models.reader.kind import READER

KINDS = {"paper": PAPER, "pointer": POINTER, "reader": READER, "turns": TURNS}
