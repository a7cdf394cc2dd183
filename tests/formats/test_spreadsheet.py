from foveate.formats.spreadsheet import write_csv
from foveate.formats.table import read_table


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    values = ["=1+1", " @SUM(A1)", "-2+3", "-0.1", -0.1, float("nan"), None, True, 'Zoë, "Z"']
    write_csv(tmp_path / "t.csv", ["n", "value"], [{"n": 1, "value": value} for value in values])
    assert read_table(tmp_path / "t.csv", ["value"]).texts("value") == [
        *["'=1+1", "' @SUM(A1)", "'-2+3"],
        *["-0.1", "-0.1", "", "", "true", 'Zoë, "Z"'],
    ]
