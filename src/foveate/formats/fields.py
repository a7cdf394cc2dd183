"""A researcher's table of fields: the rectangles between which a child chooses."""

import re
from os import PathLike

from foveate.core.display import Display
from foveate.core.errors import InputError
from foveate.core.fields import Field
from foveate.formats.names import key
from foveate.formats.table import read_table

MAX_FIELDS = 256
_EDGES = ("left_px", "top_px", "right_px", "bottom_px")
_MIN_SIZE_PX = 2
_CAMEL_CASE = re.compile(r"[^\W_]*[a-z][A-Z][^\W_]*")


def field_key(name: str) -> str:
    """The same for `Top Left`, `top_left` and `TopLeft`."""
    return key(name).replace("_", "")


def read_fields(path: str | PathLike[str], display: Display | None = None) -> tuple[Field, ...]:
    table = read_table(path, ["name", *_EDGES])
    if not 2 <= len(table) <= MAX_FIELDS:
        raise InputError.at(path, f"it has {len(table)} field(s). Give 2 to {MAX_FIELDS}.")
    # UpperLeft keeps its spelling, since lower case would run its words together.
    names = [n if _CAMEL_CASE.fullmatch(n) else key(n) for n in table.texts("name", required=True)]
    edges_px = (table.numbers(edge, required=True).tolist() for edge in _EDGES)
    fields = tuple(map(Field, names, *edges_px))
    for row, field in enumerate(fields):
        if cause := _fault(field, display) or _clash(field, fields[:row]):
            raise table.error(row, f'the field "{field.name}" {cause}')
    return fields


def _fault(field: Field, display: Display | None) -> str | None:
    size_px = min(field.right_px - field.left_px, field.bottom_px - field.top_px)
    if size_px <= 0:
        return (
            "needs right_px above left_px, and bottom_px above top_px. "
            "Count from the screen's top-left corner, with y down."
        )
    if size_px < _MIN_SIZE_PX:
        return "is under two pixels across. If these are fractions of the screen, give pixels."
    x_px, y_px = (field.left_px + field.right_px) / 2, (field.top_px + field.bottom_px) / 2
    if display and not (0 <= x_px <= display.width_px and 0 <= y_px <= display.height_px):
        return (
            f"has its centre off the screen of {display.width_px} x {display.height_px} pixels. "
            "Count from the top-left corner, and check the display."
        )
    return None


def _clash(field: Field, earlier: tuple[Field, ...]) -> str | None:
    for other in earlier:
        if field_key(other.name) == field_key(field.name):
            return "is named twice. Rename or delete one."
        width_px = min(field.right_px, other.right_px) - max(field.left_px, other.left_px)
        height_px = min(field.bottom_px, other.bottom_px) - max(field.top_px, other.top_px)
        if min(width_px, height_px) > 1:
            return f'overlaps "{other.name}", so a look there would count twice. Move an edge.'
    return None
