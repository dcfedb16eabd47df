import ast

from pipeline.base.code import syntax_hash


def test_only_edits_to_what_the_code_does_count():
    plain, remarked, changed = (
        syntax_hash(ast.parse(source))
        for source in (
            "def cue(x):\n    return x + 1\n",
            'def cue(x):\r\n    """Why."""\r\n    return (x + 1)  # one more\r\n',
            "def cue(x):\n    return x + 2\n",
        )
    )
    assert plain == remarked != changed
