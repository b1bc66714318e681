"""The options of worlds and agents, as `--set` and `playprobe.toml` give them."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from playprobe.core.errors import InputError, suggest


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    retired: ClassVar[tuple[str, ...]] = ()
    """Options that are gone, and that stored findings may still hold. They are passed over."""


Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]
"""An option that may be set several times."""


def option_key(written: str) -> str:
    return written.lower().replace("-", "_")


def parse_options(values: Mapping[str, Any], *models: type[Options]) -> list[Options]:
    """Give each value to the models that have its key, or else to the last."""
    shares: list[dict[str, Any]] = [{} for _ in models]
    known = [name for model in models for name in model.model_fields]
    for written, value in values.items():
        key = option_key(written)
        if any(key in model.retired for model in models):
            continue
        owners = [i for i, model in enumerate(models) if key in model.model_fields]
        if not owners and models[-1].model_config["extra"] == "forbid":
            hint = suggest(key, known) or f" There are: {', '.join(known) or 'none'}."
            raise InputError(f"'{written}' is no option of this world or agent.{hint}")
        for owner in owners or [-1]:
            shares[owner][key if owners else written] = value
    try:
        return [model.model_validate(share) for model, share in zip(models, shares, strict=True)]
    except ValidationError as error:
        raise InputError(f"Option {explain(error)}") from error


def explain(error: ValidationError) -> str:
    """The first problem as one sentence."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"])) or "the top level"
    found = "" if problem["type"] == "missing" else f", not {problem['input']!r:.60}"
    return f"{place}: {problem['msg']}{found}."
