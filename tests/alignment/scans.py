"""Simulated scans for the tests."""

from dataclasses import replace

from foveate.alignment.analysis import analyze_blocks
from foveate.optics.instrument import Instrument
from foveate.sim.scanner import SimulatedScanner
from foveate.sim.scanner_subjects import subject

ENCODED = Instrument()
DETECTORS = ENCODED.channels[:4]
INDEXED = replace(ENCODED, channels=(*DETECTORS, "index"))
BARE = replace(ENCODED, channels=DETECTORS)


def scan(kind="aligned", seconds=2, *, seed=1, noise=0.35, on=ENCODED, flaws=None, **habits):
    child = replace(subject(kind, seed), **habits)
    scanner = SimulatedScanner(on, child, noise=noise, seed=seed, flaws=flaws)
    return scanner.read(round(seconds * on.sample_hz))


def analysed(*arguments, on=ENCODED, **options):
    return analyze_blocks([scan(*arguments, on=on, **options)], on)


def codes(result):
    return {finding.code for finding in result.findings}
