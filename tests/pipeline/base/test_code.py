from pipeline.base.code import edited_code, write_origin


def test_only_edits_to_what_the_code_does_count(tmp_path):
    (tmp_path / "models").mkdir()
    cue, other = tmp_path / "models" / "cue.py", tmp_path / "models" / "other.py"
    cue.write_text("def cue(x):\n    return x + 1\n")
    other.write_text("LIMIT = 0\n")
    assert edited_code(root=tmp_path) == {}
    write_origin(tmp_path)

    cue.write_bytes(b'def cue(x):\r\n    """Why."""\r\n    return (x + 1)  # one more\r\n')
    assert edited_code(root=tmp_path) == {}

    cue.write_text("def cue(x):\n    return x + 2\n")
    other.rename(other.with_name("moved.py"))
    edits = edited_code(root=tmp_path)
    assert set(edits) == {"models/cue.py", "models/other.py", "models/moved.py"}
    assert set(edited_code(["models/cue.py", "pipeline"], tmp_path)) == {"models/cue.py"}
    cue.write_text("def cue(x):\n    return x + 3\n")
    assert edited_code(root=tmp_path) != edits
