"""As sitecustomize.py: notes beside itself what each stage reads, and whose functions it calls."""

import atexit
import json
import os
import sys

if sys.orig_argv[1:4] == ["-m", "stages", "run"]:
    _root, _read, _called = os.getcwd() + os.sep, set(), set()  # noqa: PTH109
    _code = os.environ["SPY_ON"] + os.sep

    def _opened(event, arguments):
        if event == "open" and isinstance(arguments[0], str) and "r" in (arguments[1] or ""):
            _read.add(arguments[0].removeprefix(_root))

    def _entered(frame, _event, _argument):
        _called.add(frame.f_code.co_filename)

    def _begin(frame, _event, _argument):
        # Only from the stage's `run` on: before it, params.yaml is read and commands are listed.
        code = frame.f_code
        if code.co_name == "run" and code.co_filename.endswith(f"{sys.orig_argv[4]}.py"):
            sys.settrace(_entered)

    @atexit.register
    def _save():
        called = [name.removeprefix(_code) for name in _called.copy() if name.startswith(_code)]
        called = [name for name in called if name.startswith(("pipeline", "models", "stages"))]
        seen = {"read": sorted(_read), "called": called}
        with open(f"{__file__}.{'@'.join(sys.orig_argv[4:])}.json", "w") as file:  # noqa: PTH123
            json.dump(seen, file)

    sys.addaudithook(_opened)
    sys.settrace(_begin)
