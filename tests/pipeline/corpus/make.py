def make_corpus(root, files):
    """Write `files`, by path within the corpus, over a sound corpus of one game."""
    sound = {
        "games.csv": "game,players,split\ng,Ann|Bob,train\n",
        "transcripts/g.txt": "Ann (00:01): Hi\nBob (00:02): Ho\n",
    }
    for name, content in (sound | files).items():
        if content is not None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
