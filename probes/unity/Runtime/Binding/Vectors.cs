using UnityEngine;

namespace Playprobe.Binding
{
    /// <summary>Positions stay Unity's own, so that a report's match the editor's.</summary>
    static class Vectors
    {
        public static Point ToPoint(Vector3 v) => new Point(v.x, v.y, v.z);

        public static Vector3 ToUnity(Point p) => new Vector3((float)p.X, (float)p.Y, (float)p.Z);
    }
}
