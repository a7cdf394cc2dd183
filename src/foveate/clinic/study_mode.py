"""A paired study against cards: frozen settings, and a random order of methods and eyes."""

import itertools
import json
import random
import secrets
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from foveate.core.errors import InputError

METHODS = ("foveate", "cards")


@dataclass(frozen=True)
class StudyPlan:
    name: str
    settings: dict[str, Any]  # what every acuity recording's settings must hold
    criteria: dict[str, Any]  # the screening criteria, as they were when the study began
    eyes: tuple[str, ...] = ("right", "left")
    seed: int = field(default_factory=lambda: secrets.randbits(32))

    def order(self, position: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The methods and the eyes, in order, for the study's nth visit.

        Each block of visits holds every order once, so that a small study is balanced too.
        """
        orders = list(itertools.product(*map(itertools.permutations, (METHODS, self.eyes))))
        block, place = divmod(position, len(orders))
        random.Random(f"{self.seed} {block}").shuffle(orders)
        methods, eyes = orders[place]
        return methods, eyes

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse an acuity exam that departs from the frozen settings."""
        for name, frozen in self.settings.items():
            if settings.get(name) != frozen:
                raise InputError(
                    f'The study "{self.name}" has frozen the {name} at {frozen}, and this exam '
                    f"has {settings.get(name)}. Use the study's setting, or end the study."
                )


def running_plan(db: sqlite3.Connection) -> StudyPlan | None:
    row = db.execute("SELECT name FROM studies WHERE running").fetchone()
    return read_plan(db, row["name"]) if row else None


def read_plan(db: sqlite3.Connection, name: str) -> StudyPlan:
    plan = json.loads(db.execute("SELECT plan FROM studies WHERE name = ?", [name]).fetchone()[0])
    return StudyPlan(**plan | {"eyes": tuple(plan["eyes"])})


def begin(db: sqlite3.Connection, plan: StudyPlan) -> None:
    if running := running_plan(db):
        raise InputError(f'The study "{running.name}" is still running. End it first.')
    if db.execute("SELECT 1 FROM studies WHERE name = ?", [plan.name]).fetchone():
        raise InputError(f'There has been a study called "{plan.name}". Choose another name.')
    row = (plan.name, json.dumps(asdict(plan)))
    db.execute("INSERT INTO studies (name, plan) VALUES (?, ?)", row)


def enrol(db: sqlite3.Connection, visit_id: int) -> None:
    """Give a new visit its place in the running study, if there is one."""
    if plan := running_plan(db):
        position = db.execute("SELECT n_visits FROM studies WHERE running").fetchone()[0]
        methods, eyes = plan.order(position)
        db.execute("UPDATE studies SET n_visits = n_visits + 1 WHERE running")
        db.execute(
            "UPDATE visits SET study = ?, method_order = ?, eye_order = ? WHERE id = ?",
            (plan.name, " ".join(methods), " ".join(eyes), visit_id),
        )
