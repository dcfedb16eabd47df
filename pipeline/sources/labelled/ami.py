"""The AMI meetings that have addressees or reply links, a line for each dialogue act."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import check_unused, new_folder
from pipeline.corpus.types import Game, Provenance
from pipeline.sources.labelled.ami_files import Act, Meeting, joined, read_meetings
from pipeline.sources.labelled.ami_poses import simulate_keypoints, write_pose_file
from pipeline.sources.labelled.published import open_published
from pipeline.sources.labelled.spoken_names import spoken_aliases
from pipeline.sources.labelled.talks import Talk, addressee_label, write_talks
from pipeline.sources.simulated.figures import FPS
from pipeline.talk.transcripts.types import NO_REPLY, Line

PROVENANCE = Provenance(
    source="The AMI Meeting Corpus, manual annotations, groups.inf.ed.ac.uk/ami",
    licence="CC BY 4.0",
    credit="The AMI project and its annotators",
)
_SPLITS = dict.fromkeys(("IS1008", "ES2016", "TS3008"), "test") | {"TS3005": "val", "ES2014": "val"}
# Participants are also mentioned by their job, which is no name.
_JOB = re.compile(r"(?i:manager|design|interfac|market|industrial)|^[A-Z]+s?$|^[^A-Z]")


def import_ami(source: Path, destination: Path, pose_seed: int | None = None) -> Path:
    """With a `pose_seed`, the meetings that have gaze labels get synthetic keypoints."""
    check_unused(destination)
    with open_published(source) as published:
        meetings = list(read_meetings(published))
    if not meetings:
        fix = "Name the AMI manual annotations, with their dialogueActs/ folder."
        raise refuse(source, "it has no meeting with addressees or adjacency pairs", fix)
    mentions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for meeting in meetings:
        mentions[meeting.group] += meeting.mentions
    talks = [_talk(meeting, _names(mentions[meeting.group])) for meeting in meetings]
    with new_folder(destination) as folder:
        for at, meeting in enumerate(meetings):
            if pose_seed is not None and meeting.gazes:
                keypoints = simulate_keypoints(meeting, pose_seed)
                write_pose_file(folder / "poses" / f"{meeting.name}.json.gz", keypoints)
                game = replace(talks[at].game, pose_fps=FPS, pose_ids_are_players=True)
                talks[at] = replace(talks[at], game=game)
        write_talks(folder, talks, PROVENANCE)
    return destination


def _names(mentions: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """What a group calls the holder of each role, with the most used first name first."""
    uses: Counter[tuple[str, str]] = Counter()
    for role, words in mentions:
        if words and not _JOB.search(words):
            name = words.removesuffix("'s")
            uses.update((role, form) for form in dict.fromkeys((name.split()[0], name)))
    owners: dict[str, str] = {}
    for (role, form), _ in uses.most_common():
        owners.setdefault(form, role)  # A slip of the tongue is outvoted.
    return {role: [form for form in owners if owners[form] == role] for role in owners.values()}


def _talk(meeting: Meeting, names: Mapping[str, Sequence[str]]) -> Talk:
    players = {role: names.get(role, [f"Speaker {role}"])[0] for role in meeting.roles}
    spoken = [(act.id, line) for act in meeting.acts if (line := _line(act, players))]
    spoken.sort(key=lambda each: each[1].start)
    targets = _reply_targets(meeting, {act: place for place, (act, _) in enumerate(spoken)})
    lines = tuple(
        replace(
            line,
            addressee=line.addressee if meeting.has_addressees else None,
            replies_to=targets.get(place, NO_REPLY) if meeting.pairs else None,
        )
        for place, (_, line) in enumerate(spoken)
    )
    forms = {player: names.get(role, ()) for role, player in players.items()}
    split = _SPLITS.get(meeting.group, "train")
    game = Game(meeting.name, tuple(players.values()), meeting.group, split)
    return Talk(game, lines, spoken_aliases(meeting.name, forms, (line.text for line in lines)))


def _reply_targets(meeting: Meeting, places: Mapping[str, int]) -> dict[int, int]:
    """Of each reply, the latest line that it answers. One in fifty pairs points forwards."""
    pairs = ((places.get(source), places.get(target)) for source, target in meeting.pairs)
    return dict(sorted((b, a) for a, b in pairs if a is not None and b is not None and a < b))


def _line(act: Act, players: Mapping[str, str]) -> Line | None:
    """None for an act with no words, such as a laugh."""
    words = [word for word in act.words if not word.is_punctuation]
    times = [time for word in words for time in (word.start, word.end) if time is not None]
    if not times:
        return None
    speaker = players[act.role]
    addressee = "Nobody" if act.is_minor else None
    if act.addressees:
        addressed = [players[role] for role in act.addressees]
        addressee = addressee_label(addressed, speaker, players.values())
    return Line(0, min(times), max(times), speaker, joined(act.words).lstrip(".,?! "), addressee)
