"""Sizes far above real use. Past them a file is refused before it can fill the memory."""

MAX_FILE_BYTES = 50_000_000
MAX_ANSWER_BYTES = 500_000_000  # a table of answers, which may hold a whole study
MAX_UNPACKED_BYTES = 50_000_000  # the text inside a Word or Excel file, leaving its pictures aside
MAX_CELLS = 5_000_000  # in the rectangle that a sheet's filled cells span
MAX_LINES = 1_000_000
MAX_LINE_CHARACTERS = 50_000
MAX_LABELS_IN_A_LINE = 500
MAX_NAME_CHARACTERS = 100
MAX_PLAYERS = 100
MAX_SECONDS = 1_000 * 3600
# Reading stops after this many faults, which usually share one cause.
MAX_FAULTS = 200
