import os

from webapp.database import processes


def test_a_process_is_alive_until_it_is_killed(app):
    process = processes.last_app().process
    assert processes.is_alive(process)
    app.kill()
    assert not processes.is_alive(process)


def test_a_sweep_leaves_the_lock_file_of_a_process_that_is_about_to_lock_it(data):
    """Locked after being removed, it would make a live process look dead, and its claims free."""
    starting, gone = data / "locks" / "process-starting", data / "locks" / "process-gone"
    starting.touch()
    gone.touch()
    os.utime(gone, (0, 0))
    processes.sweep()
    assert (starting.exists(), gone.exists()) == (True, False)
