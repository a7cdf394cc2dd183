import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import ROOT


def test_the_wheel_holds_every_page_template_and_module(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    source = ROOT / "src"
    files = [path for path in source.rglob("*.*") if "__pycache__" not in path.parts]
    assert {".py", ".html", ".js", ".css", ".typ"} <= {path.suffix for path in files}
    with zipfile.ZipFile(wheel) as archive:
        assert {path.relative_to(source).as_posix() for path in files} <= set(archive.namelist())
