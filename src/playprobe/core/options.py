"""The options of worlds and agents, as `--set` and `playprobe.toml` give them."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]
"""An option that may be set several times."""
