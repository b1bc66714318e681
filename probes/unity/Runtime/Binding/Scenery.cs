using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.EventSystems;

namespace Playprobe.Binding
{
    /// <summary>Sorts the colliders into entities and solids, from one reset to the next.</summary>
    sealed class Scenery
    {
        readonly Dictionary<Collider, string> ids = new Dictionary<Collider, string>();
        readonly Dictionary<string, Collider> colliders = new Dictionary<string, Collider>();

        public Collider Find(string id) =>
            id != null && colliders.TryGetValue(id, out var collider) ? collider : null;

        public View Describe(Walker walker)
        {
            var view = new View { Ready = new List<string>() };
            var active = Object.FindObjectsByType<Collider>(FindObjectsSortMode.None)
                .Where(each => each.enabled && !walker.Carries(each))
                .OrderBy(each => PlaceInHierarchy(each.transform), System.StringComparer.Ordinal);
            foreach (var collider in active)
            {
                var isClickable = IsClickable(collider.gameObject);
                if (!isClickable && !collider.isTrigger && !MayMove(collider))
                {
                    view.Solids.Add(SolidOf(collider));
                    continue;
                }
                view.Entities.Add(EntityOf(collider, isClickable));
                if (isClickable && walker.CanClick(collider)) view.Ready.Add(IdOf(collider));
            }
            return view;
        }

        Entity EntityOf(Collider collider, bool isClickable)
        {
            var entity = new Entity
            {
                Id = IdOf(collider),
                Kind = isClickable ? "interactable" : collider.isTrigger ? "trigger" : "body",
                Low = Vectors.ToPoint(collider.bounds.min),
                High = Vectors.ToPoint(collider.bounds.max),
            };
            // Most of what a handler does is out of this binding's sight, so none is blamed for it.
            if (isClickable) entity.Affordances.AddRange(new[] { "selectable", "guessed" });
            entity.Affordances.Add(collider.isTrigger ? "trigger" : "blocks");
            if (collider.TryGetComponent(out Renderer renderer))
                entity.Properties["visible"] = renderer.enabled;
            return entity;
        }

        /// <summary>Instance ids differ between runs, so names are numbered as met.</summary>
        string IdOf(Collider collider)
        {
            if (ids.TryGetValue(collider, out var id)) return id;
            var name = collider.name == "" ? "unnamed" : collider.name;
            id = name;
            for (var n = 2; colliders.ContainsKey(id); n++) id = $"{name}_{n}";
            colliders[id] = collider;
            return ids[collider] = id;
        }

        static Solid SolidOf(Collider collider)
        {
            var centre = Vectors.ToPoint(collider.bounds.center);
            if (!(collider is BoxCollider box))
                return new Solid { Centre = centre, Size = Vectors.ToPoint(collider.bounds.size) };
            var frame = box.transform;
            var size = Vector3.Scale(box.size, frame.lossyScale);
            var axes = new[] { frame.right, frame.up, frame.forward };
            return new Solid
            {
                Centre = centre,
                Size = Vectors.ToPoint(Vector3.Max(size, -size)),
                Axes = axes.Select(Vectors.ToPoint).ToArray(),
            };
        }

        static bool IsClickable(GameObject thing) =>
            ExecuteEvents.GetEventHandler<IPointerClickHandler>(thing) != null
            || ExecuteEvents.GetEventHandler<IPointerDownHandler>(thing) != null;

        static bool MayMove(Collider collider) =>
            collider is CharacterController
            || collider.attachedRigidbody != null
            || collider.GetComponentInParent<Animator>() != null;

        static string PlaceInHierarchy(Transform node) =>
            (node.parent == null ? node.gameObject.scene.path : PlaceInHierarchy(node.parent))
            + $"/{node.GetSiblingIndex():d6}";
    }
}
