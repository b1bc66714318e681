using System.Collections;
using System.Collections.Generic;

namespace Playprobe
{
    /// <summary>
    /// What an engine's binding supplies, for one player. The fields are those of
    /// docs/protocol.md. Reset and Step are coroutines, so that frames can pass in them.
    /// </summary>
    public interface IGame
    {
        Traits Traits { get; }

        IEnumerator Reset(int seed, Incidents incidents);

        IEnumerator Step(Command command, Incidents incidents);

        View Observe();
    }

    public struct Point
    {
        public double X, Y, Z;

        public Point(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }
    }

    public sealed class Traits
    {
        public double StepSeconds = 0.1, Speed = 2, Radius = 0.3, Height = 1.7, EyeHeight = 1.6;
        public double Reach = 2, Latency, Climb = 0.3;
        public bool Realtime;
        public string[] Actions = { "move", "press" };
    }

    public sealed class Command
    {
        /// <summary>One of Traits.Actions, or "wait".</summary>
        public string Type = "wait";
        public Point Towards;
        public string Entity;
    }

    public sealed class Entity
    {
        public string Id, Kind;
        public Point Low, High;
        public List<string> Affordances = new List<string>();
        public Dictionary<string, object> Properties = new Dictionary<string, object>();
    }

    public sealed class Solid
    {
        public Point Centre, Size;
        /// <summary>Three unit vectors, or null for an upright box.</summary>
        public Point[] Axes;
    }

    /// <summary>The whole scene. Session sends only what has changed.</summary>
    public sealed class View
    {
        public Point Feet;
        public Point? Facing;
        public bool Alive = true;
        /// <summary>Null leaves it to Playprobe.</summary>
        public List<string> Ready;
        public List<string> Used = new List<string>();
        public Dictionary<string, object> Properties = new Dictionary<string, object>();
        public List<Entity> Entities = new List<Entity>();
        public List<Solid> Solids = new List<Solid>();
    }
}
