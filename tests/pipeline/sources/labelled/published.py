"""Tiny made-up data sets in the layouts of the published ones."""

import json
import shutil

from pipeline.corpus.read import read_corpus
from pipeline.talk.transcripts.labels import labelled_text
from pipeline.talk.transcripts.read import read_transcript

LETTERS = {"A": "PM", "B": "UI", "C": "ME", "D": "ID"}
STATEMENT, BACKCHANNEL = 4, 1
ROLE_TYPES = {"PM": 1111, "UI": 1112, "ME": 1113, "ID": 1114}


def unpacked(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def zipped(root):
    shutil.make_archive(str(root), "zip", root.parent, root.name)
    return root.with_suffix(".zip")


def spoken(folder, game):
    lines = read_transcript(read_corpus(folder).transcripts[game])
    return [f"{line.speaker}: {labelled_text(line)}" for line in lines]


def nite(elements):
    return f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{"".join(elements)}</nite:root>'


def ami_files(meetings):
    """A meeting is its letters' roles, and acts of (letter, words, addressees, kind of act).

    Act `n` starts at `10 n` seconds. A word such as Bo/UI names the holder of that role.
    """
    files, index = {}, []
    for name, (roles, acts) in meetings.items():
        speakers = (f'<speaker nxt_agent="{key}" role="{role}"/>' for key, role in roles.items())
        index.append(f'<meeting observation="{name}">{"".join(speakers)}</meeting>')
        for letter in roles:
            own = [(at, *act[1:]) for at, act in enumerate(acts) if act[0] == letter]
            files |= _ami_speaker(f"{name}.{letter}", own)
    return files | {"corpusResources/meetings.xml": nite(index)}


def _ami_speaker(stem, acts):
    def element(tag, attributes, kind, first):
        return (
            f'<{tag}{attributes}><nite:pointer href="#id({kind})"/>'
            f'<nite:child href="#id(w{first})..id(w{len(words) - 1})"/></{tag}>'
        )

    words, dialogue_acts, entities = [], [], []
    for at, text, addressees, kind in acts:
        first = len(words)
        for second, token in enumerate(text.split(), 10 * at):
            word, _, role = token.partition("/")
            tag = "vocalsound" if word == "LAUGH" else "w"
            marks = f'starttime="{second}" endtime="{second + 1}"' + ' punc="true"' * (
                word in ",.?"
            )
            words.append(f'<{tag} nite:id="w{len(words)}" {marks}>{word}</{tag}>')
            if role:
                entity = element("named-entity", "", f"ne_{ROLE_TYPES[role]}", len(words) - 1)
                entities.append(entity)
        label = f' addressee="{addressees}"' if addressees else ""
        dialogue_acts.append(element("dact", f' nite:id="d{at}"{label}', f"ami_da_{kind}", first))
    return {
        f"words/{stem}.words.xml": nite(words),
        f"dialogueActs/{stem}.dialog-act.xml": nite(dialogue_acts),
        f"namedEntities/{stem}.ne.xml": nite(entities),
    }


def conllu(*sentences):
    """Each is (speaker, addressee, words). A word such as she/2 is a mention of entity 2."""
    blocks = []
    for speaker, addressee, text in sentences:
        tokens = [token.partition("/")[::2] for token in text.split()]
        comments = {"speaker": speaker, "addressee": addressee}
        comments["text"] = " ".join(word for word, _ in tokens)
        rows = [f"# {key} = {value}" for key, value in comments.items() if value]
        for number, (word, entity) in enumerate(tokens, 1):
            last = f"Entity=({entity}-person-giv:act)" if entity else "_"
            rows.append("\t".join([str(number), word, *"_" * 7, last]))
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks) + "\n\n"


def friends_json(scenes):
    """A speech is (speakers joined by +, words). A word such as you/Al+Bo means those people."""

    def utterance(speakers, text):
        tokens = [token.partition("/")[::2] for token in text.split()]
        mentions = [
            [at, at + 1, *names.replace("_", " ").split("+")]
            for at, (_, names) in enumerate(tokens)
            if names
        ]
        words = [word for word, _ in tokens]
        return {
            "speakers": speakers.split("+"),
            "transcript": " ".join(words),
            "tokens": [words],
            "character_entities": [mentions],
        }

    listed = [
        {"scene_id": name, "utterances": [utterance(*speech) for speech in speeches]}
        for name, speeches in scenes.items()
    ]
    return json.dumps({"episodes": [{"scenes": listed}]})
