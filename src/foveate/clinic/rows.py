"""Reads the store's rows into records."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from foveate.clinic.records import Analysis, CardScore, Child, Exam, Visit

VISIT_TEXTS = ("glasses", "drops", "occluder", "tester", "cooperation", "notes")


def visit_folder(data_folder: Path, visit_id: int) -> Path:
    """Every file of a visit is in here, so that erasing the folder misses none."""
    return data_folder / "visits" / str(visit_id)


def child_from(row: sqlite3.Row) -> Child:
    born = date.fromisoformat(row["birth_date"])
    return Child(row["id"], born, row["name"], row["gestation_weeks"], bool(row["simulated"]))


def read_visits(
    db: sqlite3.Connection, data_folder: Path, condition: str, values: Sequence[object] = ()
) -> list[Visit]:
    """The visits that meet an SQL condition, oldest first, in one query for each table."""
    chosen = f"SELECT id FROM visits WHERE {condition}"

    def grouped(key: str, query: str) -> dict[object, list[sqlite3.Row]]:
        groups = defaultdict(list)
        for row in db.execute(query, values):
            groups[row[key]].append(row)
        return groups

    children = {
        row["id"]: child_from(row)
        for row in db.execute(
            f"SELECT * FROM children WHERE id IN (SELECT child_id FROM visits WHERE {condition})",
            values,
        )
    }
    cards = grouped(
        "visit_id", f"SELECT * FROM cards WHERE visit_id IN ({chosen}) ORDER BY eye DESC"
    )
    exams = grouped("visit_id", f"SELECT * FROM exams WHERE visit_id IN ({chosen}) ORDER BY id")
    analyses = grouped(
        "exam_id",
        "SELECT analyses.* FROM exams JOIN analyses ON exam_id = exams.id "
        f"WHERE visit_id IN ({chosen}) ORDER BY analyses.id",
    )
    running = {row["name"] for row in db.execute("SELECT name FROM studies WHERE running")}

    def visit_from(row: sqlite3.Row) -> Visit:
        scores = tuple(map(_card_from, cards[row["id"]]))
        eye_order = tuple(row["eye_order"].split())
        masked = row["study"] in running and not {card.eye for card in scores} >= set(eye_order)
        return Visit(
            id=row["id"],
            day=date.fromisoformat(row["day"]),
            child=children.get(row["child_id"]),
            signs=tuple(row["signs"].split()),
            diagnosis=None if row["diagnosis"] is None else bool(row["diagnosis"]),
            study=row["study"],
            method_order=tuple(row["method_order"].split()),
            eye_order=eye_order,
            masked=masked,
            # Withheld here, so that no page, report or export can let a hidden result slip.
            exams=tuple(
                exam_from(exam, data_folder, () if masked else analyses[exam["id"]])
                for exam in exams[row["id"]]
            ),
            cards=scores,
            **{name: row[name] for name in VISIT_TEXTS},
        )

    rows = db.execute(f"SELECT * FROM visits WHERE {condition} ORDER BY day, id", values)
    return list(map(visit_from, rows))


def exam_from(row: sqlite3.Row, data_folder: Path, analyses: Sequence[sqlite3.Row] = ()) -> Exam:
    return Exam(
        id=row["id"],
        visit_id=row["visit_id"],
        kind=row["kind"],
        eye=row["eye"],
        path=visit_folder(data_folder, row["visit_id"]) / f"exam-{row['id']}.fov",
        started_at=datetime.fromisoformat(row["started_at"]),
        settings=json.loads(row["settings"]),
        simulated=bool(row["simulated"]),
        finished=bool(row["finished"]),
        set_aside=row["set_aside"],
        analyses=tuple(map(_analysis_from, analyses)),
    )


def _analysis_from(row: sqlite3.Row) -> Analysis:
    return Analysis(
        datetime.fromisoformat(row["analysed_at"]),
        row["foveate_version"],
        row["outcome"],
        row["summary"],
        row["result"],
        row["likelihood"],
    )


def _card_from(row: sqlite3.Row) -> CardScore:
    return CardScore(
        row["eye"], row["cpd"], row["outcome"], row["card_set"], row["tester"], bool(row["masked"])
    )
