"""What the game replies. Members that are not named here are ignored."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, model_validator

from playprobe.core.geometry import Point
from playprobe.navigation.mesh import Corners


def _members(names: str) -> BeforeValidator:
    return BeforeValidator(lambda v: [v.get(name) for name in names] if isinstance(v, dict) else v)


Vector = Annotated[Point, _members("xyz")]
_Int32 = Annotated[int, Field(ge=-(2**31), lt=2**31)]
_OnTheMap = Annotated[float, Field(ge=-2000, le=2000)]


class NavMesh(BaseModel):
    vertices: list[Annotated[tuple[_OnTheMap, _OnTheMap, _OnTheMap], _members("xyz")]]
    indices: list[int]

    @model_validator(mode="after")
    def _is_triangles(self) -> Self:
        if len(self.indices) % 3 or not all(0 <= i < len(self.vertices) for i in self.indices):
            raise ValueError("the indices do not name triangles of the vertices")
        return self

    def triangles(self) -> list[Corners]:
        corners = [self.vertices[index] for index in self.indices]
        return list(zip(corners[::3], corners[1::3], corners[2::3], strict=True))


class Transform(BaseModel):
    position: Vector
    rotation: Vector
    """In degrees about each axis."""


class Collider(BaseModel):
    center: Vector
    size: Vector
    """Turned with the object, so any part may be negative."""


class Interactable(BaseModel):
    interactable: bool
    cooldown: float = Field(alias="interactionCooldown")
    idle: float = Field(alias="timeSinceInteraction")


class Toggleable(BaseModel):
    active: bool = Field(alias="isActive")


class Coloured(BaseModel):
    channels: Annotated[tuple[FiniteFloat, ...], _members("rgb")] = Field(alias="colorCode")


class GameObject(BaseModel):
    name: str
    tag: str
    number: int = Field(alias="id")
    """Changes with each load."""
    transform: Transform
    colliders: list[Collider] = []
    interactable: Interactable | None = Field(None, alias="Interactable")
    toggleable: Toggleable | None = Field(None, alias="Toggleable")
    colorized: Coloured | None = Field(None, alias="Colorized")
    screen: Coloured | None = Field(None, alias="ColorScreen")
    fire: dict[str, Any] | None = Field(None, alias="FireHazard")


class Meta(BaseModel):
    gameover: bool


class Body(BaseModel):
    position: Vector
    health: _Int32
    score: _Int32


class Sighting(BaseModel):
    meta: Meta
    agent: Body
    objects: list[GameObject]
    vertices: list[int] = Field(alias="navMeshIndices")
