"""The user's own pictures and clips, for the child's screen."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from foveate.live.room import load_room
from foveate.web.context import Context

MAX_FILES = 40  # the page keeps each one ready, and browsers allow only so many players
# Not SVG, which can hold a script.
_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}

router = APIRouter(prefix="/media")


def media_files(folder: str) -> dict[str, Path]:
    """By name. With no folder, or one that has gone, the screen draws its own figures."""
    if not folder or not Path(folder).is_dir():
        return {}
    files = sorted(
        file
        for file in Path(folder).iterdir()
        if file.suffix.lower() in _TYPES and not file.name.startswith(".") and file.is_file()
    )
    return {file.name: file for file in files[:MAX_FILES]}


@router.get("")
def list_media(context: Context) -> list[dict[str, Any]]:
    files = media_files(load_room(context.store.folder).media_folder)
    return [
        {"path": f"api/media/{quote(name)}", "clip": _type_of(file).startswith("video")}
        for name, file in files.items()
    ]


@router.get("/{name}")
def get_media(name: str, context: Context) -> FileResponse:
    if file := media_files(load_room(context.store.folder).media_folder).get(name):
        return FileResponse(file, media_type=_type_of(file))
    raise HTTPException(404, "There is no such picture or clip.")


def _type_of(file: Path) -> str:
    return _TYPES[file.suffix.lower()]
