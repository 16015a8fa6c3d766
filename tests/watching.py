"""Looks at the processes that a test has started, and at what they hold."""

import contextlib
import os
import time
from pathlib import Path


def living():
    """The parent, the group and the name of each process that has not ended."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, rest = path.read_text().rpartition(")")
            state, parent, group = rest.split()[:3]
            if state != "Z":
                found[int(path.parent.name)] = int(parent), int(group), head.partition("(")[2]
    return found


def children(parent):
    """Their ids, by name."""
    return {name: pid for pid, (its_parent, _, name) in living().items() if its_parent == parent}


def group_members(group):
    return [pid for pid, (_, its_group, _) in living().items() if its_group == group]


def descriptors(pid):
    return sorted(os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir())


def maps_shared_memory(pid):
    return "hcl-arguments" in Path(f"/proc/{pid}/maps").read_text()


def eventually(condition):
    """Waits until it holds, and returns its value. The limit only ends a test that has failed."""
    for _ in range(12000):
        if value := condition():
            return value
        time.sleep(0.01)
    raise AssertionError("it never happened")
