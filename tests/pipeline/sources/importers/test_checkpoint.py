import pytest
import torch
from transformers import AutoConfig, AutoModel

from models.core.folders import task_folders
from models.core.language import load_tokenizer
from models.core.saving import load_model
from models.use.checkpoint_import import import_checkpoint
from pipeline.base.errors import InputError
from tests.helpers import whom
from tests.pipeline.sources.importers.releases import write
from tests.pipeline.sources.importers.test_pickled import MakesAFolder


def checkpoint(folder, authors_weights, family, name="ego4d_STI_x.pt"):
    """A checkpoint with a tiny random encoder, whose configuration is put in folder/language."""
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    types = 1 if family == "roberta" else 2
    config = AutoConfig.for_model(family, intermediate_size=8, type_vocab_size=types, **sizes)
    config.save_pretrained(folder / "language")
    load_tokenizer("google-bert/bert-base-uncased").save_pretrained(folder / "language")
    language = AutoModel.from_config(config).state_dict()
    language["embeddings.position_ids"] = torch.arange(512)[None]
    weights = authors_weights | {f"convers_encoder.{key}": each for key, each in language.items()}
    weights["convers_fc.0.weight"] = torch.ones(512, 8)
    torch.save({"model_name": "model_name", "model": weights}, folder / name)
    return folder / name, weights


@pytest.mark.parametrize("family", ["roberta", "electra"])
def test_the_language_model_is_told_from_the_weights(tmp_path, authors_weights, family):
    source, weights = checkpoint(tmp_path, authors_weights, family)
    folder = import_checkpoint(source, tmp_path / "model", None, str(tmp_path / "language"))
    model = load_model(folder)
    assert (model.card.task, model.network.language.config.model_type) == ("sti", family)
    assert "ego4d" in model.card.trained_on.corpus
    embeddings = model.network.language.embeddings.word_embeddings.weight
    assert torch.equal(embeddings, weights["convers_encoder.embeddings.word_embeddings.weight"])


def test_tasks_share_a_model_folder_and_none_is_overwritten(tmp_path, authors_weights):
    source, _ = checkpoint(tmp_path, authors_weights, "bert", "model.pt")
    model, language = tmp_path / "model", str(tmp_path / "language")
    with pytest.raises(InputError, match="Add --task"):
        import_checkpoint(source, model, None, language)
    import_checkpoint(source, model, "sti", language)
    whom("import", "checkpoint", source, model, "--task", "MPP", "--language-model", language)
    assert list(task_folders(model)) == ["sti", "mpp"]
    with pytest.raises(InputError, match="exists already"):
        import_checkpoint(source, model, "sti", language)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cls_token": None}, "nothing gives aggregate_token"),
        ({"extra.weight": torch.ones(1)}, "'extra.weight' is not part of it"),
        ({"position_fc.0.bias": torch.ones(3)}, r"position_fc.0.bias is \[3\], not \[512\]"),
        ({"position_fc.0.bias": torch.full([512], torch.nan)}, "is not finite"),
        ({"convers_encoder.pooler.dense.weight": None}, "its language model is electra"),
    ],
)
def test_another_network_is_refused(tmp_path, authors_weights, change, message):
    source, weights = checkpoint(tmp_path, authors_weights, "bert")
    torch.save({"model": {k: v for k, v in (weights | change).items() if v is not None}}, source)
    with pytest.raises(InputError, match=message):
        import_checkpoint(source, tmp_path / "model", None, str(tmp_path / "language"))
    source.unlink()
    assert not (tmp_path / "model").exists()


def test_a_file_that_is_not_weights_is_refused_and_runs_no_code(tmp_path):
    torch.save({"model": MakesAFolder(tmp_path / "ran")}, tmp_path / "code.pt")
    torch.save({"model": {"weight": torch.ones(1)}}, tmp_path / "other.pt")
    write(tmp_path / "short.pt", (tmp_path / "other.pt").read_bytes()[:200])
    write(tmp_path / "page.pt", "<!DOCTYPE html>")
    for name, message in [
        ("code", "could run code"),
        ("other", "does not hold the authors' network"),
        ("short", "not a whole PyTorch checkpoint"),
        ("page", "not a checkpoint"),
    ]:
        with pytest.raises(InputError, match=message):
            import_checkpoint(tmp_path / f"{name}.pt", tmp_path / "model", "sti")
    assert not (tmp_path / "ran").exists() and not (tmp_path / "model").exists()
