# A thing, or a widget on a panel in the world, as something to point at or to touch.

# A hand goes into what is no larger, since games test against the middle of what is picked up.
const LARGEST_HANDFUL = 0.7

var node
# What shows the widget. Null for a thing.
var panel = null

var _nodes
var _share


# `share` is from 0 to 1 along the thing's box, or across and down the widget. It may be null.
func _init(nodes, of, share):
	_nodes = nodes
	node = of
	_share = share
	if not node is Node3D:
		panel = panel_of(node)


# The flat mesh, sprite or layer that shows a widget's viewport, or null.
static func panel_of(widget):
	var viewport = widget.get_viewport()
	if not (widget is Control and viewport is SubViewport):
		return null
	var holder = viewport.get_parent()
	var flat = null
	for each in [holder] + holder.find_children("*", "Node3D", true, false):
		if _shows(each, viewport):
			return each
		var is_flat = each is MeshInstance3D and each.mesh is PlaneMesh
		flat = each if flat == null and is_flat and holder is Node3D else flat
	return flat


static func _shows(each, viewport):
	var texture = each.texture if each is Sprite3D else null
	if each is MeshInstance3D and each.mesh is PlaneMesh:
		var material = each.get_active_material(0)
		texture = material.albedo_texture if material is BaseMaterial3D else null
	if texture is ViewportTexture and texture.get_local_scene():
		return texture.get_local_scene().get_node_or_null(texture.viewport_path) == viewport
	return texture == viewport.get_texture() or (each.is_class("OpenXRCompositionLayerQuad") and each.layer_viewport == viewport)


func is_there():
	return _is_shown(node) and (node is Node3D or _is_shown(panel))


func is_a_widget():
	return panel != null


# The way that a panel faces.
func normal():
	var lies_flat = panel is MeshInstance3D and panel.mesh.orientation == PlaneMesh.FACE_Y
	return panel.global_basis[1 if lies_flat else 2].normalized()


# The point to aim at. With `near`, the one to touch from there.
func point(near = null):
	if panel:
		return _on_the_panel()
	var box = box()
	if _share:
		return box.position + box.size * Vector3(_share[0], _share[1], _share[2])
	if near == null or box.get_longest_axis_size() <= LARGEST_HANDFUL * XRServer.world_scale:
		return box.get_center()
	var margin = (box.size / 2).min(Vector3.ONE * 0.05 * XRServer.world_scale)
	var nearest = near.clamp(box.position + margin, box.end - margin)
	# A rock does not fill its box.
	for towards in [nearest, Vector3(box.get_center().x, nearest.y, box.get_center().z)] if node is PhysicsBody3D else []:
		var ray = PhysicsRayQueryParameters3D.create(near, towards, node.collision_layer)
		var hit = node.get_world_3d().direct_space_state.intersect_ray(ray)
		if hit and hit.collider == node:
			return hit.position
	return nearest


func box():
	if panel:
		return AABB(_on_the_panel(), Vector3()).grow(0.02)
	if node is CollisionObject3D:
		return _nodes.box_of(node, _nodes.shapes_of(node))
	return node.global_transform * node.get_aabb() if node is GeometryInstance3D else AABB(node.global_position, Vector3())


func _is_shown(each):
	var can_be = is_instance_valid(each) and each.has_method("is_visible_in_tree")
	return can_be and each.is_inside_tree() and each.is_visible_in_tree()


func _on_the_panel():
	var within = Vector2(_share[0], _share[1]) if _share else Vector2(0.5, 0.5)
	var pixel = node.get_global_transform_with_canvas() * (within * node.size)
	var across = pixel / node.get_viewport().get_visible_rect().size - Vector2(0.5, 0.5)
	if panel is Sprite3D:
		across *= Vector2(node.get_viewport().size) * panel.pixel_size
	else:
		across *= panel.mesh.size if panel is MeshInstance3D else panel.quad_size
	var lies_flat = panel is MeshInstance3D and panel.mesh.orientation == PlaneMesh.FACE_Y
	return panel.global_transform * (Vector3(across.x, 0, across.y) if lies_flat else Vector3(across.x, -across.y, 0))
