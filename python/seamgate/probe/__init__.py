"""Fill control tables with the totals of sources that the warehouse cannot query."""

from seamgate.probe.output import as_objects, print_results
from seamgate.probe.running import Probed, run_probes

__all__ = ["Probed", "as_objects", "print_results", "run_probes"]
