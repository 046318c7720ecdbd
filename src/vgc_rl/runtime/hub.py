"""Downloads agents from the Hugging Face Hub, and uploads them to it."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from vgc_rl.errors import UserError
from vgc_rl.plug_ins import require_extra
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.export import DESCRIPTION, WEIGHTS, read_export


def download(name: str) -> Checkpoint:
    """`name` is `OWNER/NAME`, or `OWNER/NAME@REVISION`."""
    repo, _, revision = name.partition("@")
    with _hub(repo, f"fetch hf:{name}"):
        from huggingface_hub import hf_hub_download

        folder = Path(hf_hub_download(repo, DESCRIPTION, revision=revision or None)).parent
        hf_hub_download(repo, WEIGHTS, revision=folder.name)  # The folder's name is the commit.
    return read_export(folder, f"hf:{name}")


def require_login(repo: str) -> None:
    with _hub(repo, f"upload to {repo}"):
        from huggingface_hub import HfApi

        token = HfApi().whoami().get("auth", {}).get("accessToken", {})
    if not _may_write(token, repo):
        raise UserError(
            f"Cannot upload to {repo}: your Hugging Face token may only read there. Make one that "
            "may write, and run `hf auth login` again."
        )


def _may_write(token: dict[str, Any], repo: str) -> bool:
    """Whether the token may write to `repo`. A token of an unknown kind is assumed to."""
    if token.get("role") != "fineGrained" or "fineGrained" not in token:
        return token.get("role") != "read"
    names = repo.lower(), repo.lower().partition("/")[0]
    return any(
        "repo.write" in scope["permissions"] and scope["entity"].get("name", "").lower() in names
        for scope in token["fineGrained"].get("scoped", ())
    )


def upload(repo: str, files: Mapping[str, bytes], public: bool = False) -> None:
    """Uploads `files` in one commit. An existing repository keeps its visibility."""
    with _hub(repo, f"upload to {repo}"):
        from huggingface_hub import CommitOperationAdd, HfApi

        api = HfApi()
        api.create_repo(repo, private=not public, exist_ok=True)
        additions = [CommitOperationAdd(name, data) for name, data in files.items()]
        api.create_commit(repo, additions, commit_message="Upload a vgc-rl agent")


@contextlib.contextmanager
def _hub(repo: str, aim: str) -> Iterator[None]:
    require_extra("huggingface_hub", "The Hugging Face Hub")
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
        raise UserError(f"{repo!r} should be a repository's OWNER/NAME.")
    try:
        yield
    except Exception as error:  # The client's errors have no base class in common.
        raise UserError(f"Cannot {aim}: {' '.join(str(error).split())}") from error
