"""What scripts, animation and physics may change once the scene runs, judged without running."""

import re
from contextlib import suppress
from functools import cached_property
from itertools import product

from playprobe.formats.unity.documents import Document
from playprobe.formats.unity.handlers import handlers
from playprobe.formats.unity.hierarchy import Node, Scene
from playprobe.formats.unity.prefabs import TRANSFORMS

_SCRIPTS = "MonoBehaviour", "PlayableDirector"
_ANIMATED = re.compile(r"Animat(or|ion)|NavMeshAgent|\w+Constraint")
_PHYSICAL = "Rigidbody", "ArticulationBody", "CharacterController"
_MOVING_CODE = re.compile(
    rb"[pP]osition\s*[-+]?=[^=]|[vV]elocity\s*[-+]?=[^=]|\.parent\s*=[^=]"
    rb"|(Translate|Move\w*|SetPosition\w*|SetParent|AddForce|RotateAround)\s*\("
)
_IGNORE_RAYCAST = 2
_TRAVEL = re.compile("teleport|warp|climb", re.IGNORECASE)


class Influence:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._named: set[Node] = set()
        """Those of which another object's script holds some part."""
        self.markers: list[Node] = []
        """Those that a script holds as a GameObject or a transform, so perhaps as a place."""
        self._moving_scripts: dict[str, bool] = {}
        for node in scene.nodes:
            for script in (part for part in node.components if part.type in _SCRIPTS):
                self._note_references(node, script)
        self._held = set(self.markers)

    def may_give_way(self, node: Node) -> bool:
        """Whether an obstacle may open, move or vanish. Any script at all might see to that."""
        return any(
            up in self._named
            or any(
                c.type in (*_SCRIPTS, *_PHYSICAL) or _ANIMATED.match(c.type) for c in up.components
            )
            for up in node.lineage()
        )

    def may_move(self, node: Node) -> bool:
        """Whether there is a sign that an interactable does not stay. Nearly all have scripts."""
        return any(
            up in self._held
            or any(
                _ANIMATED.match(part.type)
                or "m_MovementType" in part
                or self._has_moving_code(part)
                for part in up.components
                if not (up is node and "m_Colliders" in part)
            )
            or (up is not node and up.having("m_Viewport"))
            for up in node.lineage()
        )

    def stops_rays(self, node: Node) -> bool:
        """Whether its layer is in the mask of every raycaster."""
        layer = int(min(31, max(0, node.game_object.number("m_Layer"))))
        return bool(self._ray_mask >> layer & 1)

    @cached_property
    def _ray_mask(self) -> int:
        mask = ~(1 << _IGNORE_RAYCAST)
        for node, key in product(self._scene.nodes, ("m_EventMask", "m_RaycastMask")):
            for caster in node.having(key):
                bits = caster.part(key).text("m_Bits")
                mask &= int(bits) if re.fullmatch("[0-9]{1,10}", bits) else -1
        return mask

    @cached_property
    def travel(self) -> str:
        """The name of an object that seems to teleport the player, or to let them climb."""
        for node in self._scene.nodes:
            scripts = node.having("m_Script")
            words = [handler.method for handler in handlers(node)]
            words += [self._scene.project.name(s.reference("m_Script").guid) for s in scripts]
            words += [key for script in scripts for key in script.data]
            if any(map(_TRAVEL.search, words)):
                return node.id
        return ""

    def _note_references(self, holder: Node, script: Document) -> None:
        for _, fields in script.within():
            target = fields.as_reference()
            node = None if target.guid else self._scene.owners.get(target.id)
            if node and node is not holder:
                self._named.add(node)
                if self._scene.objects[target.id].type in ("GameObject", *TRANSFORMS):
                    self.markers.append(node)

    def _has_moving_code(self, component: Document) -> bool:
        guid = component.reference("m_Script").guid
        if guid not in self._moving_scripts:
            self._moving_scripts[guid] = False
            if (path := self._scene.project.find(guid)) and path.is_file():
                with suppress(OSError):
                    self._moving_scripts[guid] = bool(_MOVING_CODE.search(path.read_bytes()))
        return self._moving_scripts[guid]
