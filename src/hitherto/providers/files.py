"""A model's files, from a folder or from the Hugging Face hub."""

import json
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hitherto.providers.failure import ModelError, blamed_on

_log = logging.getLogger("hitherto")
_REACH_SECONDS = 20
_USUAL_NETWORKS = ("onnx/model.onnx", "model.onnx")


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """`source` is a folder or a hub name. `network` is the ONNX file in it, if not at a usual place."""

    source: str
    network: str | None = None
    revision: str | None = None

    @staticmethod
    def parse(spec: str | os.PathLike[str]) -> "ModelFiles":
        """Read `FOLDER` or `OWNER/NAME`, with an optional `:FILE.onnx`."""
        text = os.path.expanduser(spec)  # noqa: PTH111 - Path would respell a hub name on Windows.
        source, _, network = text.rpartition(":")
        return ModelFiles(source, network) if source and network.endswith(".onnx") else ModelFiles(text)

    @property
    def name(self) -> str:
        # A folder goes by its own name, so that moving it is not a change of model.
        source = Path(self.source).resolve().name if Path(self.source).is_dir() else self.source
        return f"{source}:{self.network}" if self.network else source

    def network_file(self) -> Path:
        return self.require(*([self.network] if self.network else _USUAL_NETWORKS))

    def settings(self, name: str) -> dict[str, Any]:
        """An optional JSON file of the model."""
        path = self._find(name)
        return dict(json.loads(path.read_bytes())) if path else {}

    def require(self, *names: str) -> Path:
        """The first of these files that the model has."""
        for name in names:
            if path := self._find(name):
                return path
        raise ModelError(
            f"Can't get {names[0]} of the model {self.source}. Check its name and the network, "
            "or name a folder that holds an ONNX model and its tokenizer.json.",
            "model_unavailable",
        )

    def _find(self, name: str) -> Path | None:
        if Path(self.source).is_dir():
            path = Path(self.source, name)
            return path if path.is_file() else None
        # Unless this is set first, it tells the hub which coding agent runs it.
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        # The cache first, so that a model that is here never touches the network again.
        cached = try_to_load_from_cache(self.source, name, revision=self.revision)
        if cached is not None or constants.HF_HUB_OFFLINE:
            return Path(cached) if isinstance(cached, str) else None
        if name.endswith(".onnx"):
            if not self._is_offered(name):
                return None
            _log.warning(
                "hitherto is downloading the model %s from the Hugging Face hub, once. "
                "HITHERTO_EMBEDDER=none or HF_HUB_OFFLINE=1 prevents that.",
                self.source,
            )
        with suppress(EntryNotFoundError):
            return Path(hf_hub_download(self.source, name, revision=self.revision))
        return None

    def _is_offered(self, name: str) -> bool:
        """One request with no retry: with no network, a download would try for half a minute."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.errors import EntryNotFoundError

        with blamed_on(f"Fetching {self.source} from the Hugging Face hub"), suppress(EntryNotFoundError):
            get_hf_file_metadata(
                hf_hub_url(self.source, name, revision=self.revision), timeout=_REACH_SECONDS
            )
            return True
        return False
