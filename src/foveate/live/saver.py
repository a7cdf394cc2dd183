"""Writes a growing recording to disk, on a thread of its own so that no frame waits for it."""

import threading
from pathlib import Path

from foveate.core.errors import SetupError
from foveate.core.recording import Recording
from foveate.formats.fov import Journal

INTERVAL_S = 0.25  # with the write itself, well inside the second that a crash may cost


class Saver:
    def __init__(self, path: Path, recording: Recording) -> None:
        try:
            self._journal = Journal(path, recording)
        except OSError as error:
            raise SetupError(
                f"The recording cannot be started as {path}: {error.strerror}. "
                "Check the folder and the space on its disk."
            ) from error
        except SetupError:
            path.unlink(missing_ok=True)
            raise
        self.failure: SetupError | None = None  # of the latest write
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_saving, name="saver", daemon=True).start()

    def save(self) -> None:
        """Write what is new, now. What fails stays in memory, for the next try."""
        with self._lock:
            if self._closed.is_set():
                return
            try:
                self._journal.sync()
            except SetupError as error:
                self.failure = error
            else:
                self.failure = None

    def close(self) -> None:
        """Write the rest. If that fails it raises, and may be called again."""
        with self._lock:
            if not self._closed.is_set():
                self._journal.sync()
                self._closed.set()
                self._journal.close()

    def _keep_saving(self) -> None:
        while not self._closed.wait(INTERVAL_S):
            self.save()
