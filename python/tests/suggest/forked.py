"""The command, with its `dbt compile` as a fork. test_command.py starts one the real way."""

from probe.forked_dbt import fork_dbt


def suggest(project, *args, code=0):
    finished = project.start("seamgate", "suggest", *args, before=fork_dbt).wait()
    assert finished.code == code, finished.output
    return finished
