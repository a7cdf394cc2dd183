"""The range check that the settings of a display and an instrument share."""

from numbers import Real

from foveate.core.errors import InputError


def number_within(value: object, low: float, high: float, name: str) -> float:
    """The value as a plain float, which is the same after it is saved and loaded."""
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(
            f"{name} is {value!r}. Give a number from {low} to {high}, and check its unit."
        )
    return float(value)
