"""Children and visits, in one private folder that several processes can use at once."""

import json
import secrets
import shutil
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import astuple, replace
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from foveate.clinic import study_mode
from foveate.clinic.database import connect, migrate, transaction
from foveate.clinic.records import (
    EYES,
    MAX_TEXT,
    Analysis,
    CardScore,
    Child,
    Exam,
    Visit,
    check_choice,
    check_visit,
)
from foveate.clinic.rows import VISIT_TEXTS, child_from, exam_from, read_visits, visit_folder
from foveate.core.errors import InputError
from foveate.core.recording import Recording

DATABASE_NAME = "store.sqlite"
_PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
_ID_SYMBOLS = "23456789BCDFGHJKMNPQRSTVWXZ"  # none is mistaken for another, and none spells
_VISIT_DETAILS = {"day", "signs", "diagnosis", *VISIT_TEXTS}
_SIMULATED = """(
    EXISTS (SELECT 1 FROM exams WHERE visit_id = visits.id AND simulated)
    OR EXISTS (SELECT 1 FROM children WHERE id = child_id AND simulated))"""


def data_folder(folder: str | PathLike[str] | None = None) -> Path:
    return Path(folder).absolute() if folder else user_data_path("foveate", appauthor=False)


def private_folder(folder: Path) -> Path:
    for each in (folder.parent, folder):
        each.mkdir(_PRIVATE_FOLDER, exist_ok=True)
    return folder


class Store:
    """Holds no connection, so any thread may use it and nothing needs closing."""

    def __init__(self, folder: str | PathLike[str] | None = None, *, create: bool = True) -> None:
        self.folder = data_folder(folder)
        self.path = self.folder / DATABASE_NAME
        if not self.path.exists():
            if not create:
                raise InputError.at(self.folder, "there is no store here. Check --data.")
            self.folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):  # a folder in other use keeps its permissions
                self.folder.chmod(_PRIVATE_FOLDER)
            self.path.touch(PRIVATE_FILE)
        migrate(self.path)

    def _read(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path)

    def _write(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, write=True)

    def is_empty(self) -> bool:
        with self._read() as db:
            return not db.execute("SELECT 1 FROM children UNION SELECT 1 FROM visits").fetchone()

    # Children

    def add_child(
        self,
        birth_date: date,
        *,
        id: str | None = None,
        name: str | None = None,
        gestation_weeks: float | None = None,
        simulated: bool = False,
    ) -> Child:
        """Without an id, the child gets a random one that says nothing about them."""
        id = _tidy(id) or "C" + "".join(secrets.choice(_ID_SYMBOLS) for _ in range(7))
        child = Child(id, birth_date, _tidy(name), gestation_weeks, simulated)
        with self._write() as db:
            _check_id_is_free(db, child.id)
            db.execute("INSERT INTO children VALUES (?, ?, ?, ?, ?)", _child_row(child))
        return child

    def child(self, child_id: str) -> Child:
        with self._read() as db:
            return _child(db, child_id)

    def children(self, search: str = "", *, simulated: bool = False) -> list[Child]:
        """Those whose id, name or birth date holds every word, in any case and accents."""
        words = _folded(search).split()
        with self._read() as db:
            rows = db.execute("SELECT * FROM children WHERE simulated = ? ORDER BY id", [simulated])
            texts = ((r, _folded(f"{r['id']} {r['name'] or ''} {r['birth_date']}")) for r in rows)
            return [child_from(row) for row, text in texts if all(w in text for w in words)]

    def update_child(self, child_id: str, /, **changes: Any) -> Child:
        """Correct any of `id`, `birth_date`, `name` and `gestation_weeks`."""
        with self._write() as db:
            old = _child(db, child_id)
            child = replace(old, **{name: _tidy(value) for name, value in changes.items()})
            if child.id.lower() != old.id.lower():
                _check_id_is_free(db, child.id)
            for visit in read_visits(db, self.folder, "child_id = ?", [old.id]):
                check_visit(replace(visit, child=child))
            db.execute(
                "UPDATE children SET (id, birth_date, name, gestation_weeks, simulated) "
                "= (?, ?, ?, ?, ?) WHERE id = ?",
                (*_child_row(child), old.id),
            )
        return child

    def erase_child(self, child_id: str) -> None:
        """Remove the child, with every visit, recording and report in this folder."""
        with self._write() as db:
            child = _child(db, child_id)
            rows = db.execute("SELECT id FROM visits WHERE child_id = ?", [child.id]).fetchall()
            self._erase_files(row["id"] for row in rows)
            db.execute("DELETE FROM children WHERE id = ?", [child.id])
        self._rewrite()

    # Visits

    def start_visit(self, child_id: str | None = None, **details: Any) -> Visit:
        """Start a visit today, or on `day`. The child and the details can follow."""
        with self._write() as db:
            today = date.today().isoformat()
            visit_id = db.execute("INSERT INTO visits (day) VALUES (?)", [today]).lastrowid or 0
            visit = self._update_visit(db, visit_id, {"child_id": child_id, **details})
            if not visit.simulated:
                study_mode.enrol(db, visit_id)
            return self._visit(db, visit_id)

    def visit(self, visit_id: int) -> Visit:
        with self._read() as db:
            return self._visit(db, visit_id)

    def visits(
        self,
        child_id: str | None = None,
        *,
        simulated: bool | None = False,
        last: int | None = None,
    ) -> list[Visit]:
        """Oldest first. Real visits, or simulated ones, or with None both; all or the `last` n."""
        conditions = ["TRUE" if simulated is None else f"{_SIMULATED} = {simulated:d}"]
        values: list[object] = []
        with self._read() as db:
            if child_id is not None:
                conditions.append("child_id = ?")
                values.append(_child(db, child_id).id)
            newest = f"WHERE {' AND '.join(conditions)} ORDER BY day DESC, id DESC LIMIT ?"
            values.append(-1 if last is None else last)
            return read_visits(db, self.folder, f"id IN (SELECT id FROM visits {newest})", values)

    def update_visit(self, visit_id: int, /, **changes: Any) -> Visit:
        """Name the child with `child_id`, or set the `day`, `signs`, `diagnosis` or any text."""
        with self._write() as db:
            return self._update_visit(db, visit_id, changes)

    def erase_visit(self, visit_id: int) -> None:
        with self._write() as db:
            self._erase_files([self._visit(db, visit_id).id])
            db.execute("DELETE FROM visits WHERE id = ?", [visit_id])
        self._rewrite()

    def set_card(self, visit_id: int, card: CardScore) -> Visit:
        """Enter an eye's card score, or correct it."""
        with self._write() as db:
            card = replace(card, masked=self._visit(db, visit_id).masked)
            row = (visit_id, *astuple(card))
            db.execute("INSERT OR REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            return self._visit(db, visit_id)

    def remove_card(self, visit_id: int, eye: str) -> Visit:
        with self._write() as db:
            db.execute("DELETE FROM cards WHERE visit_id = ? AND eye = ?", (visit_id, eye))
            return self._visit(db, visit_id)

    def report_path(self, visit_id: int, suffix: str = ".html") -> Path:
        """Where a visit's report is kept, so that it is erased with the child."""
        return private_folder(visit_folder(self.folder, visit_id)) / f"report{suffix}"

    # Exams

    def register_exam(self, visit_id: int, recording: Recording, *, eye: str | None = None) -> Exam:
        """Enter an exam before it runs. The caller then writes the recording to its `path`."""
        settings = recording.settings
        eye = (eye or settings.get("eye") or "both") if recording.kind == "acuity" else "both"
        check_choice("eye", eye, EYES)
        simulated = bool(settings.get("simulated"))
        with self._write() as db:
            visit = self._visit(db, visit_id)
            if (visit.exams or visit.simulated) and visit.simulated != simulated:
                raise InputError(
                    "Simulated and real exams cannot share a visit. Start another visit."
                )
            if visit.study and recording.kind == "acuity":
                study_mode.read_plan(db, visit.study).check(settings)
            exam_id = db.execute(
                "INSERT INTO exams (visit_id, kind, eye, started_at, settings, simulated) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (visit_id, recording.kind, eye, _now(), json.dumps(settings), simulated),
            ).lastrowid
            private_folder(visit_folder(self.folder, visit_id))
            return self._exam(db, exam_id or 0)

    def exam(self, exam_id: int) -> Exam:
        with self._read() as db:
            return self._exam(db, exam_id)

    def drop_unstarted(self, exam_id: int) -> None:
        """Forget a registered exam, unless it has a recording."""
        with self._write() as db:
            if not self._exam(db, exam_id).path.exists():
                db.execute("DELETE FROM exams WHERE id = ? AND NOT finished", [exam_id])

    def add_analysis(
        self,
        exam_id: int,
        analysis: Analysis,
        *,
        finished: bool = True,
        settings: Mapping[str, Any] | None = None,
    ) -> Exam:
        """Keep a result beside any older ones. The screening uses the newest.

        `settings` are the recording's own, which may say more than was known at registration.
        """
        row = (exam_id, analysis.analysed_at.isoformat(), *astuple(analysis)[1:])
        with self._write() as db:
            exam = self._exam(db, exam_id)
            settings = settings or exam.settings
            db.execute("INSERT INTO analyses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            db.execute(
                "UPDATE exams SET finished = finished OR ?, settings = ?, "
                "simulated = simulated OR ? WHERE id = ?",
                (finished, json.dumps(settings), bool(settings.get("simulated")), exam_id),
            )
            return self._exam(db, exam_id)

    def unfinished_exams(self) -> list[Exam]:
        """Exams that are running or were cut short, and have grown since any analysis."""
        with self._read() as db:
            rows = db.execute(
                "SELECT *, (SELECT analysed_at FROM analyses WHERE exam_id = exams.id "
                "ORDER BY id DESC) AS analysed_at FROM exams WHERE NOT finished"
            ).fetchall()
        exams = [(exam_from(row, self.folder), row["analysed_at"]) for row in rows]
        return [
            exam
            for exam, at in exams
            if exam.path.exists()
            and (not at or exam.path.stat().st_mtime > datetime.fromisoformat(at).timestamp())
        ]

    def set_eye(self, exam_id: int, eye: str) -> Exam:
        """Correct a mislabelled eye."""
        check_choice("eye", eye, EYES)
        with self._write() as db:
            if self._exam(db, exam_id).kind != "acuity":
                raise InputError(f"Exam {exam_id} is a scan of both eyes. Choose an acuity exam.")
            db.execute("UPDATE exams SET eye = ? WHERE id = ?", (eye, exam_id))
            return self._exam(db, exam_id)

    def set_aside(self, exam_id: int, reason: str | None) -> Exam:
        """Keep an exam out of the screening, for a reason that the report prints. None undoes."""
        if reason and len(reason) > MAX_TEXT:
            raise InputError(f"Shorten the reason to {MAX_TEXT} characters.")
        with self._write() as db:
            db.execute("UPDATE exams SET set_aside = ? WHERE id = ?", (_tidy(reason), exam_id))
            return self._exam(db, exam_id)

    # Study mode

    def study(self, name: str | None = None) -> study_mode.StudyPlan | None:
        """The running study, or the one of this name."""
        with self._read() as db:
            return study_mode.read_plan(db, name) if name else study_mode.running_plan(db)

    def begin_study(self, plan: study_mode.StudyPlan) -> None:
        with self._write() as db:
            study_mode.begin(db, plan)

    def end_study(self) -> None:
        """Stop enrolling visits, and show the results that are still hidden."""
        with self._write() as db:
            db.execute("UPDATE studies SET running = 0")

    def _visit(self, db: sqlite3.Connection, visit_id: int) -> Visit:
        for visit in read_visits(db, self.folder, "id = ?", [str(visit_id)]):
            return visit
        raise InputError(f"There is no visit {visit_id}. `foveate visit list` shows them.")

    def _exam(self, db: sqlite3.Connection, exam_id: int) -> Exam:
        its_visit = "id = (SELECT visit_id FROM exams WHERE id = ?)"
        for visit in read_visits(db, self.folder, its_visit, [str(exam_id)]):
            return next(exam for exam in visit.exams if exam.id == exam_id)
        raise InputError(f"There is no exam {exam_id}. `foveate visit show` gives the numbers.")

    def _update_visit(
        self, db: sqlite3.Connection, visit_id: int, changes: dict[str, Any]
    ) -> Visit:
        old = self._visit(db, visit_id)
        changes = {name: _tidy(value) for name, value in changes.items()}
        child_id = changes.pop("child_id", old.child and old.child.id)
        for name in changes:
            check_choice("detail", name, sorted(_VISIT_DETAILS))
        visit = replace(old, child=_child(db, child_id) if child_id else None, **changes)
        check_visit(visit)
        if visit.child and visit.child.simulated and not all(e.simulated for e in visit.exams):
            raise InputError(f"{visit.child.id} is a simulated child. Choose a real one.")
        if old.child != visit.child:  # a report in the wrong name would outlive its erasure
            for report in visit_folder(self.folder, visit_id).glob("report.*"):
                report.unlink()
        db.execute(
            f"UPDATE visits SET (child_id, day, signs, diagnosis, {', '.join(VISIT_TEXTS)}) "
            f"= (?, ?, ?, ?{', ?' * len(VISIT_TEXTS)}) WHERE id = ?",
            (
                visit.child and visit.child.id,
                visit.day.isoformat(),
                " ".join(dict.fromkeys(visit.signs)),
                visit.diagnosis,
                *(getattr(visit, name) for name in VISIT_TEXTS),
                visit_id,
            ),
        )
        return self._visit(db, visit_id)

    def _erase_files(self, visit_ids: Iterable[int]) -> None:
        """Files go before rows: an erasure that is cut short can then be run again."""
        for visit_id in visit_ids:
            if (folder := visit_folder(self.folder, visit_id)).exists():
                shutil.rmtree(folder)

    def _rewrite(self) -> None:
        """Leave no free pages, nor old keys in the inner pages of an index."""
        with connect(self.path) as db:
            db.execute("VACUUM")


def _child(db: sqlite3.Connection, child_id: str) -> Child:
    if row := db.execute("SELECT * FROM children WHERE id = ?", [child_id.strip()]).fetchone():
        return child_from(row)
    raise InputError(f'No child has the id "{child_id}". `foveate child list` shows them.')


def _check_id_is_free(db: sqlite3.Connection, child_id: str) -> None:
    if db.execute("SELECT 1 FROM children WHERE id = ?", [child_id]).fetchone():
        raise InputError(f'Another child has the id "{child_id}". Choose another id.')


def _child_row(child: Child) -> tuple[object, ...]:
    born = child.birth_date.isoformat()
    return child.id, born, child.name, child.gestation_weeks, child.simulated


def _tidy(value: Any) -> Any:
    """Text loses its outer spaces, and empty text is no text."""
    return value.strip() or None if isinstance(value, str) else value


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _now() -> str:
    return datetime.now().astimezone().isoformat()
