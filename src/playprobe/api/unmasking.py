"""Asks again for the secrets that a finding, an exported test or a settings file leaves out."""

import os
from collections.abc import Mapping
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.options import option_key
from playprobe.core.secrets import MASK, secrets_in_urls
from playprobe.session.setup import texts_in, without_secrets

TARGET_VARIABLE = "PLAYPROBE_TARGET"


def whole_target(target: str) -> str:
    if MASK not in secrets_in_urls(target):
        return target
    return _from_environment("target", target, "give it whole as the target (`replay --target`)")


def whole_options(options: Mapping[str, Any]) -> dict[str, Any]:
    def whole(key: str, value: Any) -> Any:
        if not any(text == MASK or MASK in secrets_in_urls(text) for text in texts_in(value)):
            return value
        if isinstance(value, list | tuple):
            return [whole(key, each) for each in value]
        return _from_environment(key, value, f"give it whole with --set {key}=...")

    return {key: whole(key, value) for key, value in options.items()}


def _from_environment(key: str, masked: str, advice: str) -> str:
    """It must be the same but for its secrets, so that no file can send them elsewhere."""
    name = f"PLAYPROBE_{option_key(key).upper()}"
    given = os.environ.get(name, "")
    if given == masked or without_secrets({key: given})[key] != masked:
        raise InputError(
            f"The {key} {masked} was stored without its password or token. "
            f"Put it whole in the environment variable {name}, or {advice}."
        )
    return given
