"""`hg.DBSCAN`."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from hpc_glcm_kernels.arrays import Array, Ints

from ..data.agreement import are_alike, check_alike
from ..data.points import Points
from ..errors import InputError
from ..formats.local import LOCAL_ADVICE, is_agreed_path
from ..parallel.job import Job, start_job
from ..parallel.team import Team
from .clustering import cluster
from .estimator import Clusterer
from .matrices import as_matrix, as_weights, column_names
from .metrics import embed
from .settings import checked_settings, metric_with_power


class DBSCAN(Clusterer):
    """Exact DBSCAN, whose labels are those of scikit-learn's tree search on any number of ranks.

    Parameters
    ----------
    eps : the radius of a neighbourhood. Under haversine it is in radians, or a length such as "500m".
    min_samples : the least weight within eps of a core point, its own counted.
    metric : euclidean, manhattan, chebyshev, cosine or haversine (latitude, then longitude).
    p : 1, 2 or inf, with the metric minkowski.
    algorithm, leaf_size, n_jobs : ignored, so that code written for scikit-learn runs unchanged.
    degrees : whether haversine's coordinates are in degrees.
    partitioner, theta, beta : how ranks divide the points. The labels never depend on it.
    comm : an mpi4py communicator; by default, all ranks. `fit` is collective.
    local : whether each rank passes its own rows, in rank order, and gets the result for those alone.

    Attributes
    ----------
    labels_ : the cluster of each row, or -1 for noise.
    core_sample_indices_ : the rows of the core points.
    components_ : their coordinates.
    """

    def __init__(
        self,
        eps: float | str = 0.5,
        *,
        min_samples: int = 5,
        metric: str = "euclidean",
        p: float | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        n_jobs: int | None = None,
        degrees: bool = False,
        partitioner: str = "prbp",
        theta: float | None = None,
        beta: int | None = None,
        comm: Any = None,
        local: bool = False,
    ) -> None:
        self.eps, self.min_samples, self.metric, self.degrees = eps, min_samples, metric, degrees
        self.p, self.algorithm, self.leaf_size, self.n_jobs = p, algorithm, leaf_size, n_jobs
        self.partitioner, self.theta, self.beta = partitioner, theta, beta
        self.comm, self.local = comm, local

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of a matrix or a frame, or of the file at a path. `y` is ignored."""
        with start_job(self.comm) as job:
            team = job.team
            metric = metric_with_power(self.metric, self.p)
            settings = checked_settings(
                self.eps, self.min_samples, metric, self.degrees, self.partitioner, self.theta, self.beta
            )
            if settings.eps is None:
                raise InputError("eps is a number such as 0.5, not None.")
            check_alike(team, options=settings, local=bool(self.local), sample_weight=sample_weight is None)
            points, rows = self._my_points(X, sample_weight, job)
            if settings.metric == "haversine":
                points.put_latitude_first()
            labels, core = cluster(embed(points, settings, team), settings, team).labels
            if not self.local:
                labels, core = _gathered(labels, team), _gathered(core, team)
        self.labels_, self.core_sample_indices_ = labels, np.flatnonzero(core)
        self.components_, self.n_features_in_ = rows.take(self.core_sample_indices_, axis=0), rows.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names := column_names(X):
            self.feature_names_in_ = np.array(names, object)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Ints:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def _my_points(self, X: Any, sample_weight: Any, job: Job) -> tuple[Points, Array]:
        """This rank's points, and the rows that the result will be for."""
        team = job.team
        if is_agreed_path(X, team):
            points = _read(Path(X), job)
            rows = points.coordinates if self.local else _gathered(points.coordinates, team)
            first = 0 if self.local else sum(team.allgather(len(points.coordinates))[: team.rank])
            mine = slice(first, first + len(points.coordinates))
        else:
            rows = as_matrix(X)
            self._check_rows(rows, team)
            share = range(len(rows)) if self.local else team.share(len(rows))
            mine = slice(share.start, share.stop)
            points = Points(rows[mine], names=column_names(X))
        if sample_weight is not None:
            weights = as_weights(sample_weight, len(rows))
            if not self.local and not are_alike(team, weights):
                raise InputError(f"the ranks passed different sample_weight. {LOCAL_ADVICE}")
            points.weights = weights[mine]
            if not team.total(int(np.count_nonzero(points.weights))):
                raise InputError("every sample_weight is zero. Give at least one point a weight.")
        return points, rows

    def _check_rows(self, rows: Array, team: Team) -> None:
        check_alike(team, columns=rows.shape[1])
        if not self.local and not are_alike(team, rows):
            raise InputError(f"the ranks passed different points. {LOCAL_ADVICE}")
        if not team.total(len(rows)):
            raise InputError(f"found 0 sample(s) (shape={rows.shape}) while a minimum of 1 is required.")


def _read(path: Path, job: Job) -> Points:
    from ..formats.points import open_points, read_points
    from ..formats.read_options import ReadOptions

    return read_points(open_points(path, job, ReadOptions()), job, ReadOptions())


def _gathered(values: Array, team: Team) -> Array:
    return values if team.size == 1 else np.concatenate(team.allgather(values))
