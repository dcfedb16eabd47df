"""Where the three networks come from. Once they are on this machine, nothing is fetched."""

import shutil
from pathlib import Path

from platformdirs import user_cache_path

from pipeline.base.errors import notice, refuse, shell_line
from pipeline.base.files import atomic_file, atomic_folder, fingerprint, store_lock
from pipeline.base.hashes import folder_hash
from pipeline.base.hub import CONFIG, PREPROCESSOR, WEIGHTS, HubModel
from pipeline.base.wheel_files import WheelFiles

_SEGMENTER = HubModel("onnx-community/pyannote-segmentation-3.0", None, [("onnx/model.onnx",)])
_VOICE_ENCODER = WheelFiles(
    "the voice encoder",
    "resemblyzer==0.1.4",
    16,
    {"pretrained.pt": "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"},
    "speech_models",
)
_WHISPER_FIX = (
    "Give a Whisper model on the Hugging Face Hub, such as openai/whisper-small, or a folder that "
    "holds one."
)


def segmenter_file(chosen: Path | None) -> Path:
    if chosen is None:
        return _SEGMENTER.file()
    if not (chosen / "model.onnx").is_file():
        fix = f"Where there is a network, run `{shell_line('whom fetch-models', chosen)}`."
        raise refuse(chosen, "this folder of models has no model.onnx", fix)
    return chosen / "model.onnx"


def voice_encoder_file(chosen: Path | None) -> Path:
    return _VOICE_ENCODER.folder(chosen) / "pretrained.pt"


def copy_speech_models(models: Path) -> None:
    """All but Whisper, which is chosen by a setting."""
    _VOICE_ENCODER.copy_into(models)
    with atomic_file(models / "model.onnx") as partial:
        shutil.copyfile(_SEGMENTER.file(), partial)


def whisper_on_hub(model: str, revision: str | None = None) -> HubModel:
    return HubModel(model, revision, [CONFIG, PREPROCESSOR, ("tokenizer.json",), WEIGHTS])


def whisper_identity(model: str, revision: str | None) -> tuple[str, str | None]:
    """A name and its revision. A folder is known by its content, as paths differ by machine."""
    if Path(model).is_dir():
        return folder_hash(Path(model)), None
    return model, whisper_on_hub(model, revision).revision


def whisper_folder(model: str, revision: str | None = None) -> Path:
    """The model in CTranslate2's format, into which one in transformers' is converted once."""
    if (Path(model) / "model.bin").is_file():
        if not (Path(model) / "tokenizer.json").is_file():
            raise refuse(model, "this model has no tokenizer.json", "Copy it from the original.")
        return Path(model)
    folder = user_cache_path("whom") / "whisper" / fingerprint(*whisper_identity(model, revision))
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with store_lock(folder):
            if not folder.is_dir():
                _convert(model, revision, folder)
    return folder


def _convert(model: str, revision: str | None, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoConfig
    from transformers.utils import logging

    logging.set_verbosity_error()
    source = str(whisper_on_hub(model, revision).folder())
    try:
        kind = AutoConfig.from_pretrained(source, trust_remote_code=False).model_type
        if kind != "whisper":
            raise refuse(model, f"this is a {kind} model, and not Whisper", _WHISPER_FIX)
        notice(f"Converting {model} (once) to {folder}")
        converter = TransformersConverter(
            source, copy_files=["tokenizer.json", "preprocessor_config.json"]
        )
        with atomic_folder(folder) as partial:
            converter.convert(str(partial), quantization="int8", force=True)
    except (OSError, ValueError) as error:
        first_line = str(error).strip().partition("\n")[0]
        cause = f"this speech model could not be loaded ({first_line})"
        raise refuse(model, cause, _WHISPER_FIX) from None
