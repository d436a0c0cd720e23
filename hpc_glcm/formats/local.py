"""What the ranks pass to a call: each its own objects, or all the same."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from os import PathLike
from typing import Any

import numpy as np

from hpc_glcm_kernels.arrays import Ragged

from ..data.agreement import are_alike, check_same_file
from ..data.context import as_context
from ..data.names import natural_order
from ..data.share import Chunk, ContextShare
from ..errors import InputError
from ..parallel.job import Job
from ..parallel.team import Team
from .pieces import bounded

LOCAL_ADVICE = "If each has its own, pass local=True."


def agreed_source(data: Any, team: Team, advice: str = "Pass the same on all.") -> Any:
    """The path, or the data as a Context. Each rank reads only a part of it, so they must not differ. Collective."""
    if team.size == 1:
        return data
    if is_agreed_path(data, team):
        return data
    context = as_context(data)
    if not are_alike(team, (context.attributes, context.objects, *context.rows)):
        raise InputError(f"the ranks passed different objects. {advice}")
    return context


def is_agreed_path(data: Any, team: Team) -> bool:
    """Whether all ranks passed one path, or all passed data in memory. Anything else is refused. Collective."""
    if not are_alike(team, is_path := isinstance(data, str | PathLike)):
        raise InputError("some ranks passed a path, and others data. Pass the same on all.")
    if is_path:
        check_same_file(team, data)
    return is_path


def local_or_agreed(data: Any, local: bool, job: Job) -> Any:
    """For a call that has `local`: the `joined_share` or the `agreed_source`. Collective."""
    if not are_alike(job.team, bool(local)):
        raise InputError("only some ranks passed local=True. Pass it on all, or on none.")
    return joined_share(data, job) if local else agreed_source(data, job.team, LOCAL_ADVICE)


def joined_share(data: Any, job: Job) -> ContextShare:
    """Objects follow each other in rank order, and attributes are matched by name. Collective."""
    if isinstance(data, str | PathLike):
        raise InputError("local=True is for data in memory. All ranks read a file together: leave it out.")
    context, team = as_context(data), job.team
    sizes, names, are_named = zip(
        *team.allgather((context.n_objects, context.attributes, context.objects is not None)), strict=True
    )
    attributes = natural_order({name for theirs in names for name in theirs})
    number_of = {name: number for number, name in enumerate(attributes)}
    numbers = np.array([number_of[name] for name in context.attributes], np.uint32)
    supports = np.zeros(len(attributes), np.int64)
    supports[numbers] = context.supports
    mine = range(*list(accumulate(sizes, initial=0))[team.rank : team.rank + 2])

    def chunks() -> Iterator[Chunk]:
        for first, (offsets, values) in bounded(context.rows, job.memory):
            yield Chunk(mine.start + first, Ragged(offsets, numbers[values]))

    def object_names() -> Sequence[str] | None:
        if not any(are_named):
            return None
        return [str(name) for theirs in team.allgather(context.objects or mine) for name in theirs]

    return ContextShare(attributes, team.allreduce(supports), sum(sizes), chunks, object_names)
