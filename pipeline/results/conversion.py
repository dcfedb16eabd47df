"""`whom convert`: a table of several games, written as a file for each."""

from pathlib import Path

from pipeline.base.errors import notice, refuse
from pipeline.base.files import real_path
from pipeline.base.text.faults import quoted
from pipeline.corpus.columns import NamedColumns
from pipeline.corpus.folders import transcript_game
from pipeline.results.guard import Guard
from pipeline.talk.transcripts.read import read_games
from pipeline.talk.transcripts.write import write_transcript


def convert_games(
    source: Path, folder: Path, overwrite: bool = False, columns: NamedColumns | None = None
) -> None:
    """Nothing is written unless every game can be."""
    games = read_games(source, columns)
    outputs = {game: folder / f"{game}.csv" for game in games}
    present = {transcript_game(path): path for path in real_path(folder).glob("*")}
    for game, output in outputs.items():
        if not game or output.parent != folder or "\\" in game or len(output.name.encode()) > 255:
            cause = f"the game {quoted(game)} cannot be the name of a file"
            raise refuse(source, cause, "Give it a short name with no slash.")
        if present.get(game, output).name != output.name:
            cause = f"{output.name} would be a second transcript of this game"
            raise refuse(present[game], cause, "Name another folder.")
    guard = Guard("convert", [source], overwrite)
    guard.check(*outputs.values())
    for game, output in outputs.items():
        with guard.writing(output):
            write_transcript(output, games[game])
    notice(f"Wrote {len(outputs)} transcript(s) to {folder}.")
