"""The plugin as users get it. The ZIP and the git URL hold what is committed."""

import ast
import configparser
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
USE_ENGINE = """
import sys
sys.modules.update(dict.fromkeys(["qgis", "PyQt5", "sklearn", "matplotlib"]))
from archipelago import algorithms
row = [(x, 0) for x in range(20)]
result = algorithms.find_continents(row + [(x, 500) for x, _ in row])
print(result.continent_count, algorithms.__file__)
"""


def call(*command, cwd=ROOT, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            modules = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            yield from (module.partition(".")[0] for module in modules)


def test_the_engine_imports_no_qgis_and_the_plugin_no_scipy():
    for folder, barred in (
        ("algorithms", {"qgis", "PyQt5", "PyQt6", "plugin"}),
        ("plugin", {"scipy", "sklearn"}),
    ):
        files = list((ROOT / folder).rglob("*.py"))
        assert len(files) > 10
        assert [file for file in files if barred & set(imported_names(file))] == []


def test_the_plugin_loads_without_the_engine():
    modules = "sys, archipelago.plugin.plugin, archipelago.plugin.desktop"
    script = f"import {modules}; print('scipy' in sys.modules)"
    assert call(sys.executable, "-c", script).strip() == "False"


def test_the_versions_agree():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt")
    version = metadata["general"]["version"]
    assert f'\nversion = "{version}"' in (ROOT / "pyproject.toml").read_text()
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_engine_installs_and_runs_without_qgis(tmp_path, kind):
    package = f"git+{ROOT.as_uri()}"
    if kind == "wheel":
        call("git", "clone", "--quiet", ROOT, tmp_path / "clone")
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package)
    shipped = call(
        "git", "ls-tree", "-r", "--name-only", "HEAD", "algorithms", "plugin", "resources"
    )
    assert [name for name in shipped.split() if not (site / "archipelago" / name).exists()] == []
    output = call(sys.executable, "-c", USE_ENGINE, cwd=tmp_path, PYTHONPATH=str(site))
    assert output.startswith(f"2 {site}")


@pytest.fixture(scope="module")
def qgis_process(tmp_path_factory):
    """Runs a tool from the command line, in a fresh profile that has the ZIP."""
    folder = tmp_path_factory.mktemp("profile")
    call("make", "zip", f"ZIP={folder}/plugin.zip")
    with zipfile.ZipFile(folder / "plugin.zip") as archive:
        assert not [name for name in archive.namelist() if "/." in name or "scripts/" in name]
        archive.extractall(folder / "profiles/default/python/plugins")
    # Debian's qgis_process is a broken wrapper round qgis_process.bin.
    program = Path(sys.prefix, "bin/qgis_process")
    program = program if program.exists() else shutil.which("qgis_process.bin") or "qgis_process"
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    fresh = {
        "cwd": folder / "profiles/default/python/plugins/archipelago/resources",
        "QGIS_CUSTOM_CONFIG_PATH": str(folder),
        "PYTHONPATH": os.pathsep.join(p for p in paths if not Path(p, "archipelago").exists()),
    }
    call(program, "plugins", "enable", "archipelago", **fresh)
    return lambda tool, *given: json.loads(
        call(program, "run", tool, "--json", "--", *given, **fresh)
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("archipelago:continents", "", "CONTINENT"),
        ("archipelago:sealevels", "", "SEA_LEVEL"),
        ("archipelago:structures", "", "STRUCTURE"),
        ("archipelago:path", "START_POINT=-122,38 END_POINT=-117,33", "LONGEST"),
        ("archipelago:paths", "START=airports_old.csv END=airports_old.csv PAIRING=2", "LEGS"),
        ("archipelago:catchments", "HUBS=airports_old.csv", "HUB_ID"),
        ("archipelago:graph", "", "FROM_FID"),
        (
            "archipelago:geodesics",
            "START=airports_old.csv END=airports_old.csv PAIRING=2",
            "LOG_COST",
        ),
        ("archipelago:link", "INPUT_2=airports_old.csv", "LINK_PROB"),
        ("archipelago:linklatent", "INPUT_2=airports_old.csv", "LINK_PROB"),
    ],
)
def test_the_zip_runs_in_a_fresh_profile(qgis_process, tmp_path, tool, arguments, field):
    given = "INPUT=airports_new.csv", f"OUTPUT={tmp_path / 'out.csv'}", *arguments.split()
    head, *rows = Path(qgis_process(tool, *given)["results"]["OUTPUT"]).read_text().splitlines()
    assert field in head.split(",")
    assert rows
