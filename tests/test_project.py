"""The docs' examples run, their links lead somewhere, and imports run one way."""

import ast
import os
import re
import shutil
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PACKAGE = ROOT / "src" / "crosstone"
# Any other module or folder in the package is a basic one, which may import none of these.
LAYERS = (
    "reviews encoders methods model insights report jobs server app cluster training bench cli "
    "__main__"
)


def blocks(page):
    """Each shell block by itself, and a run of Python blocks as one program."""
    merged = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python" and merged and merged[-1][0] == "python":
            merged[-1][1] += code
        else:
            merged.append([language, code])
    return merged


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, example, tmp_path):
    shutil.copy(example, tmp_path / "reviews.csv")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in blocks(page):
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def imports_by_module(package):
    """The package's own modules that each one imports, wherever in the file it does so."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path
        for path in package.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}
    graph = {}
    for name, path in paths.items():
        found = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                parts = (f"{home}.{alias.name}" for alias in node.names)
                found.update(part if part in modules else home for part in parts)
        graph[name.removesuffix(".__init__")] = found & modules
    return graph


def cycle_in(package):
    try:
        TopologicalSorter(imports_by_module(package)).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_a_folder_imports_only_those_above_it():
    ranks = {name: position for position, name in enumerate(LAYERS.split(), 1)}

    def rank(module):
        # The package itself offers `analyze`, from jobs.
        return ranks.get(module.split(".")[1], 0) if "." in module else ranks["jobs"]

    upward = [
        f"{module} imports {imported}"
        for module, imports in imports_by_module(PACKAGE).items()
        for imported in imports
        if rank(imported) > rank(module)
    ]
    assert upward == []


def test_no_modules_import_each_other():
    assert cycle_in(PACKAGE) is None


@pytest.mark.parametrize("line", ["import toy.a", "from toy import a", "from .a import x"])
def test_a_cycle_is_found_inside_a_function(tmp_path, line):
    (package := tmp_path / "toy").mkdir()
    (package / "a.py").write_text("from toy.b import later")
    (package / "b.py").write_text(f"def later():\n    {line}")
    assert set(cycle_in(package)) == {"toy.a", "toy.b"}
