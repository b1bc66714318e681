// A game with no engine, behind the C# probe; see docs/csharp.md.
// The crank raises the gate, and the lamp is behind it. Lighting it twice throws, unless `fixed`.
using System;
using System.Collections;
using System.Linq;
using Playprobe;

sealed class Lighthouse : IGame
{
    static readonly Point Crank = new Point(-2, 1, 2), Lamp = new Point(8, 1, -2);

    readonly bool isFixed;
    Point feet;
    bool isRaised, isLit;
    int oil;
    string used;

    Lighthouse(bool isFixed)
    {
        this.isFixed = isFixed;
    }

    public Traits Traits { get; } = new Traits { Speed = 3 };

    static void Main(string[] arguments)
    {
        var port = int.Parse(Environment.GetEnvironmentVariable("PLAYPROBE_PORT") ?? "7878");
        using (var probe = new Probe(new Lighthouse(arguments.Contains("fixed")), port))
        {
            var run = probe.Run();
            while (run.MoveNext()) { }
        }
    }

    public IEnumerator Reset(int seed, Incidents incidents)
    {
        feet = new Point();
        isRaised = isLit = false;
        oil = 1;
        used = null;
        yield break;
    }

    public IEnumerator Step(Command command, Incidents incidents)
    {
        used = null;
        if (command.Type == "move") Walk(command.Towards);
        if (command.Entity == "crank" && Reaches(Crank)) used = "crank";
        if (command.Entity == "lamp" && Reaches(Lamp)) used = "lamp";
        if (used == "crank") isRaised = !isRaised;
        if (used == "lamp") SwitchLamp();
        yield break;
    }

    public View Observe()
    {
        var view = new View { Feet = feet };
        if (used != null) view.Used.Add(used);
        var gate = Thing("gate", new Point(3, 1.5, 0), new Point(0.2, 3, 6), "opens", isRaised);
        if (!isRaised) gate.Affordances.Add("blocks");
        var small = new Point(0.2, 0.2, 0.2);
        view.Entities.Add(gate);
        view.Entities.Add(Thing("crank", Crank, small, "selectable", isRaised));
        view.Entities.Add(Thing("lamp", Lamp, small, "selectable", isLit));
        view.Solids.Add(new Solid { Centre = new Point(3, -0.5, 0), Size = new Point(12, 1, 6) });
        return view;
    }

    void SwitchLamp()
    {
        if (!isLit && oil-- <= 0 && !isFixed) throw new InvalidOperationException("No oil is left");
        isLit = !isLit;
    }

    void Walk(Point goal)
    {
        double east = goal.X - feet.X, south = goal.Z - feet.Z;
        var stride = Traits.Speed * Traits.StepSeconds;
        var share = stride / Math.Max(stride, Math.Sqrt(east * east + south * south));
        var x = feet.X + east * share;
        if (isRaised || Math.Abs(x - 3) >= 0.4) feet.X = Math.Max(-3, Math.Min(x, 9));
        feet.Z = Math.Max(-3, Math.Min(feet.Z + south * share, 3));
    }

    bool Reaches(Point thing)
    {
        double x = thing.X - feet.X, y = thing.Y - feet.Y, z = thing.Z - feet.Z;
        return Math.Sqrt(x * x + y * y + z * z) <= Traits.Reach;
    }

    static Entity Thing(string id, Point centre, Point size, string affordance, bool isOn) =>
        new Entity
        {
            Id = id,
            Kind = id,
            Low = new Point(centre.X - size.X / 2, centre.Y - size.Y / 2, centre.Z - size.Z / 2),
            High = new Point(centre.X + size.X / 2, centre.Y + size.Y / 2, centre.Z + size.Z / 2),
            Affordances = { affordance },
            Properties = { ["on"] = isOn },
        };
}
