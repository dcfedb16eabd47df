import pytest

from pipeline.base.progress import progress_bars


@pytest.mark.parametrize("absolute", [False, True])
def test_a_long_job_whose_output_is_a_file_says_each_minute_what_is_left(capsys, absolute):
    clock = [1000.0]
    with progress_bars() as bars:
        bars.get_time = lambda: clock[0]
        bar = bars.add_task("Training [red]", total=20)
        for step in range(1, 8):
            clock[0] += 20
            bars.update(bar, completed=step) if absolute else bars.advance(bar)
        assert capsys.readouterr().err.splitlines() == [
            "Training [red]: 15%, 0:05:40 left",
            "Training [red]: 30%, 0:04:40 left",
        ]
