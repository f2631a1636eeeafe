import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_has_the_whole_package_and_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(tmp_path / "site")
    source = [path for path in (ROOT / "src").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in source}
    assert "hitherto/py.typed" in packed

    code = "import hitherto.cli; print(hitherto.__file__); hitherto.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "import", ROOT / "examples" / "officers-march.csv"],
        cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}, capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert "4 recorded" in done.stdout
