"""`foveate demo`."""

from foveate.cli.clinic_options import note, open_store
from foveate.cli.options import Data, Seed
from foveate.cli.output import print_findings
from foveate.core.findings import SIMULATED_NOTICE


def demo(data: Data = None, seed: Seed = 1) -> None:
    """Test a simulated child with both exams, store the visit, and print its report's path."""
    note("Testing a simulated child: each eye's acuity, then the scanner.")
    from foveate.workflows.demo import demo_visit
    from foveate.workflows.screening import save_report, screen_visit

    store = open_store(data, create=True)
    visit_id = demo_visit(store, seed)
    screening = screen_visit(store, visit_id)
    print(SIMULATED_NOTICE, screening.headline, sep="\n")
    print_findings(screening.reasons)
    print(f"Stored as simulated visit {visit_id}, apart from real children. The report:")
    print(save_report(store, visit_id))
