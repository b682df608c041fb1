"""Tasks on a Dask cluster. Each runs in a process of its own there, under the same time limit as here."""

from __future__ import annotations

from proofkit.language.errors import InputError
from proofkit.workers.processes import TaskEnd, run_for_cluster

CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a scheduler needs Dask: pip install 'proofkit[dask]'") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            self.stop()
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        # Several tasks in flight for each thread hide the round trip to the scheduler.
        self.slots = min(4 * sum(self._client.nthreads().values()), 1024)

    def run(self, task: bytes, limit: float, pure: bool = False) -> TaskEnd:
        """Dask moves the task to another worker if the first one goes away."""
        try:
            return self._client.submit(run_for_cluster, task, limit, pure=False).result()
        except Exception as error:
            return TaskEnd(crash=f"the cluster lost it: {type(error).__name__}: {error}")

    def stop(self) -> None:
        self._client.close()
