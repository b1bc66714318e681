"""The content of a GraphWalker file. Keys that it does not know are the editor's, and ignored."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Lines = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class _Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """Editors write null, "" or [] for whatever is not set."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "", [])}


class Element(_Record):
    id: str
    name: str = ""
    actions: Lines = []
    requirements: Lines = []
    properties: dict[str, Any] = {}

    def is_blocked(self) -> bool:
        return str(self.properties.get("blocked")).lower() == "true"


class Vertex(Element):
    shared_state: str = ""


class Edge(Element):
    source_vertex_id: str = ""
    target_vertex_id: str
    guard: str = ""
    weight: float = Field(default=0, ge=0, le=1)
    dependency: int = Field(default=0, ge=0)


class Graph(_Record):
    """What GraphWalker calls a model."""

    id: str = ""
    name: str = ""
    generator: str = ""
    start_element_id: str = ""
    actions: Lines = []
    requirements: Lines = []
    vertices: list[Vertex]
    edges: list[Edge] = []
    predefined_path_edge_ids: list[str] = []


class File(_Record):
    name: str = ""
    seed: int = 0
    models: list[Graph]
