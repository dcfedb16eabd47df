"""Models from the Hugging Face Hub. Once a model is on this machine, the Hub is never asked again.

Libraries are given a model's folder and never its name: given a name, they make requests even
for a model that they have cached.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from pipeline.base.errors import notice, refuse
from pipeline.base.files import copy_file, write_text
from pipeline.base.machine import load_machine

# The commit that a name means unless a setting gives another. Stored features and transcripts are
# keyed by these names, so raise their method versions if you change a commit.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "dslim/bert-base-NER-uncased": "301540b48433e31000058882c971ddd7bc726547",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "onnx-community/pyannote-segmentation-3.0": "733a93b6473d019a773298e08cefa686894b1854",
    "openai/clip-vit-base-patch32": "3d74acf9a28c67741b2f4f2ea7635f0aaf6f0268",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}

# A part of a model is there if any one of its files is. The first is preferred.
Part = tuple[str, ...]
CONFIG: Part = ("config.json",)
PREPROCESSOR: Part = ("preprocessor_config.json", "processor_config.json")
TOKENIZER: Part = (
    *("tokenizer.json", "vocab.txt", "vocab.json"),
    *("sentencepiece.bpe.model", "spiece.model", "spm.model", "tokenizer.model"),
)
WEIGHTS: Part = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
# The files that a part's own file cannot be used without.
_COMPANIONS = {
    **dict.fromkeys(TOKENIZER, ("*token*", "vocab.*", "merges.txt", "*.model", "*.codes")),
    "config.json": ("generation_config.json",),
    "model.safetensors.index.json": ("model-*.safetensors",),
    "pytorch_model.bin.index.json": ("pytorch_model-*.bin",),
}
_IN_MODELS_FOLDER = "hub"  # It is laid out as the Hub's cache is, with files in place of links.

OFFLINE_FIX = (
    "Run this once online. For a machine that stays offline, run `whom fetch-models FOLDER` on "
    "another, and name a copy of that folder as `models` in local.yaml."
)
_NAME_FIX = "Give the name and revision of a model on the Hugging Face Hub, or a model's folder."


class HubModel:
    def __init__(self, name: str, revision: str | None, parts: Sequence[Part]) -> None:
        """`name` is on the Hub, or a folder. `revision` is a commit, a branch or a tag."""
        self.name, self.parts = name, parts
        self.revision = revision or PINNED.get(name, "main")

    def commit(self) -> str | None:
        """The one that `folder` holds, or None where `name` is itself a folder."""
        if Path(self.name).expanduser().is_dir():
            return None
        return self.revision if re.fullmatch("[0-9a-f]{40}", self.revision) else self.folder().name

    def folder(self) -> Path:
        """From the `models` folder, or the Hub's cache, or else the Hub."""
        if (own := Path(self.name).expanduser()).is_dir():
            return own
        models = load_machine().models
        in_models = models and self._stored_in(models / _IN_MODELS_FOLDER)
        return in_models or self._stored_in(None) or self._download()

    def file(self) -> Path:
        """For a model that is a single file."""
        ((name,),) = self.parts
        return self.folder() / name

    def copy_into(self, models: Path) -> None:
        """Put it where `folder` finds it once `models` is the machine setting of that name."""
        if Path(self.name).expanduser().is_dir() or self._stored_in(models / _IN_MODELS_FOLDER):
            return
        source = self.folder()
        place = models / _IN_MODELS_FOLDER / source.parent.parent.name
        present = [path.relative_to(source).as_posix() for path in source.rglob("*")]
        for name in self._files_among(present):
            copy_file(source / name, place / "snapshots" / source.name / name)
        if self.revision != source.name:
            write_text(place / "refs" / self.revision, source.name)

    def _stored_in(self, cache: Path | None) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        folder = None
        for part in self.parts:
            for name in part:
                try:
                    path = try_to_load_from_cache(self.name, name, cache, self.revision)
                except ValueError:
                    cause = "this is neither a folder nor a name on the Hub"
                    raise refuse(self.name, cause, _NAME_FIX) from None
                if isinstance(path, str):
                    folder = Path(path.removesuffix(str(Path(name))))
                    break
            else:
                return None
        return folder

    def _files_among(self, names: Sequence[str]) -> list[str]:
        """Each part's own file comes last, so that an interrupted run does not pass for whole."""
        chosen = []
        for part in self.parts:
            if (own := next((name for name in part if name in names), None)) is None:
                raise refuse(self.name, f"this model has no {part[0]}", _NAME_FIX)
            chosen.append(own)
        patterns = [pattern for own in chosen for pattern in _COMPANIONS.get(own, ())]
        companions = [
            name
            for name in names
            if "/" not in name and any(fnmatch(name, pattern) for pattern in patterns)
        ]
        marks = {name for part in self.parts for name in part}
        return sorted(dict.fromkeys([*companions, *chosen]), key=marks.__contains__)

    def _download(self) -> Path:
        from httpx2 import HTTPError
        from huggingface_hub import hf_hub_download, list_repo_files
        from huggingface_hub.errors import HfHubHTTPError

        try:
            names = self._files_among(list_repo_files(self.name, revision=self.revision))
            notice(f"Downloading {self.name} (once)")
            for name in names:
                path = hf_hub_download(self.name, name, revision=self.revision)
        except (OSError, HTTPError) as error:
            if (
                isinstance(error, OSError)
                and error.errno
                and not isinstance(error, ConnectionError)
            ):
                raise  # It is the disk's fault, not the network's.
            said = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            if isinstance(error, HfHubHTTPError) and error.response.is_client_error:
                cause = f"huggingface.co does not give this model at {self.revision} ({said})"
                raise refuse(self.name, cause, _NAME_FIX) from None
            cause = (
                f"it is downloaded at its first use, and huggingface.co is out of reach ({said})"
            )
            raise refuse(self.name, cause, OFFLINE_FIX) from None
        return Path(str(path).removesuffix(str(Path(name))))
