"""The two pages, and the files that they load."""

import mimetypes

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader

from foveate.core.findings import RESEARCH_NOTICE
from foveate.web.context import Context

# Windows takes these from its registry, where other programs often leave wrong ones.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")

STATIC = StaticFiles(packages=[("foveate.web", "static")])
_TEMPLATES = Environment(loader=PackageLoader("foveate.web"), autoescape=True)

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/")
def console(context: Context) -> str:
    return _TEMPLATES.get_template("console.html").render(root=context.root, notice=RESEARCH_NOTICE)


@router.get("/screen")
def screen(context: Context) -> str:
    return _TEMPLATES.get_template("screen.html").render(root=context.root)
