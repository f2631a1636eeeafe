"""The scope that `--scope auto` stands for."""

from pathlib import Path

from hitherto.errors import NotFound

AUTO = "auto"


def project_scope() -> str:
    """The path of the Git repository around the working folder. Two projects may share a name, but no path.

    Git itself is not run: an agent's client may start us with no PATH, or as another user than the owner.
    """
    here = Path.cwd().resolve()
    for folder in (here, *here.parents):
        if (folder / ".git").exists():
            return _main_checkout(folder).as_posix()
    raise NotFound(f"--scope auto needs a Git repository, and {here} is in none. Name a scope.", "no_project")


def _main_checkout(folder: Path) -> Path:
    """A linked worktree is the same project. Its .git is a file that leads to the shared repository."""
    try:
        own = folder / (folder / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        shared = (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return folder
    return shared.parent if shared.name == ".git" else shared
