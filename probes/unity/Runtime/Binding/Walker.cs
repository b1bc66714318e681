using UnityEngine;

namespace Playprobe.Binding
{
    /// <summary>Carries the main camera, on the game's CharacterController if it has one.</summary>
    sealed class Walker
    {
        const float FallSpeed = 5;

        readonly Traits traits;
        Camera camera;
        CharacterController body;

        public Walker(Traits traits)
        {
            this.traits = traits;
        }

        public Vector3 Feet { get; private set; }

        public Vector3 Facing => camera == null ? Vector3.forward : camera.transform.forward;

        /// <summary>Also finds the new one after the game has loaded another scene.</summary>
        public bool TakeCamera()
        {
            if (camera == null || body == null)
            {
                camera = Camera.main;
                if (camera == null) return false;
                body = camera.GetComponentInParent<CharacterController>();
                if (body == null) body = NewBody();
            }
            var bottom = body.transform.TransformPoint(body.center);
            Feet = bottom + Vector3.down * (body.height / 2 + body.skinWidth);
            return true;
        }

        public bool Carries(Collider collider) =>
            body != null && collider.transform.IsChildOf(body.transform);

        public void Walk(Vector3 goal)
        {
            if (!TakeCamera() || !body.enabled) return;
            var way = Vector3.ProjectOnPlane(goal - Feet, Vector3.up);
            var stride = Vector3.ClampMagnitude(way, (float)traits.Speed * Time.deltaTime);
            body.Move(stride + Vector3.down * (FallSpeed * Time.deltaTime));
            TakeCamera();
        }

        public void Face(Vector3 goal)
        {
            if (TakeCamera()) camera.transform.LookAt(goal);
        }

        public bool CanClick(Collider target)
        {
            var centre = target.bounds.center;
            if (camera == null || Vector3.Distance(Feet, centre) > traits.Reach) return false;
            var isHidden = Physics.Linecast(
                camera.transform.position, centre, out var hit,
                Physics.DefaultRaycastLayers, QueryTriggerInteraction.Ignore);
            return !isHidden || hit.collider.gameObject == target.gameObject;
        }

        CharacterController NewBody()
        {
            var eye = camera.transform.position;
            var isAboveFloor = Physics.Raycast(
                eye, Vector3.down, out var floor, Mathf.Infinity,
                Physics.DefaultRaycastLayers, QueryTriggerInteraction.Ignore);
            var carrier = new GameObject("Playprobe body") { tag = "Player" };
            carrier.transform.position =
                isAboveFloor ? floor.point : eye + Vector3.down * (float)traits.EyeHeight;
            camera.transform.SetParent(carrier.transform, true);
            camera.transform.localPosition = Vector3.up * (float)traits.EyeHeight;
            var controller = carrier.AddComponent<CharacterController>();
            controller.height = (float)traits.Height;
            controller.radius = (float)traits.Radius - controller.skinWidth;
            controller.stepOffset = (float)traits.Climb;
            controller.center = Vector3.up * (controller.height / 2 + controller.skinWidth);
            return controller;
        }
    }
}
