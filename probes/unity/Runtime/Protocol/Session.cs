using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Playprobe
{
    /// <summary>Answers the requests of one connection.</summary>
    sealed class Session
    {
        const int Version = 1;

        readonly IGame game;
        readonly Incidents incidents = new Incidents();
        Frames frames;

        public Session(IGame game)
        {
            this.game = game;
        }

        public bool WasGreeted { get; private set; }

        /// <summary>To the last request, once its coroutine has ended.</summary>
        public string Reply { get; private set; }

        public IEnumerable Answer(string line)
        {
            try
            {
                var request = JsonReader.Read(line);
                var type = Member<string>(request, "type");
                if (type == "hello") Welcome();
                else if (!WasGreeted) Refuse("Begin with 'hello'.");
                else if (type == "reset") return Reset(Member<double>(request, "seed"));
                else if (type != "step") Refuse($"'{type}' is no request that this probe knows.");
                else if (frames == null) Refuse("Send 'reset' first.");
                else return Step(Member<Dictionary<string, object>>(request, "actions"));
            }
            catch (FormatException error)
            {
                Refuse(error.Message);
            }
            return new object[0];
        }

        void Welcome()
        {
            var traits = game.Traits;
            WasGreeted = true;
            Reply = JsonWriter.Write(new Members
            {
                ["protocol"] = Version,
                ["actions"] = traits.Actions,
                ["climb"] = traits.Climb,
                ["traits"] = new Members
                {
                    ["agents"] = new[] { Frames.Player },
                    ["step_seconds"] = traits.StepSeconds,
                    ["speed"] = traits.Speed,
                    ["radius"] = traits.Radius,
                    ["height"] = traits.Height,
                    ["eye_height"] = traits.EyeHeight,
                    ["reach"] = traits.Reach,
                    ["latency"] = traits.Latency,
                    ["realtime"] = traits.Realtime,
                },
            });
        }

        IEnumerable Reset(double seed)
        {
            frames = new Frames();
            return Play(() => game.Reset(unchecked((int)(long)seed), incidents));
        }

        IEnumerable Step(Dictionary<string, object> actions)
        {
            var command = new Command();
            if (actions.TryGetValue(Frames.Player, out var action))
            {
                command.Type = Member<string>(action, "type");
                var keys = ((Dictionary<string, object>)action).Keys;
                if (keys.Contains("entity")) command.Entity = Member<string>(action, "entity");
                if (keys.Contains("towards")) command.Towards = PointIn(action, "towards");
            }
            return Play(() => game.Step(command, incidents));
        }

        /// <summary>What the game throws is its bug, and so a fault.</summary>
        IEnumerable Play(Func<IEnumerator> start)
        {
            IEnumerator play = null;
            while (true)
            {
                try
                {
                    play = play ?? start();
                    if (!play.MoveNext()) break;
                }
                catch (Exception error)
                {
                    incidents.Caught(error);
                    break;
                }
                yield return play.Current;
            }
            Observe();
        }

        void Observe()
        {
            try
            {
                var frame = frames.Next(game.Observe());
                frame["incidents"] = incidents.Take();
                Reply = JsonWriter.Write(frame);
            }
            catch (Exception error)
            {
                Refuse($"The game could not be observed: {error}");
            }
        }

        void Refuse(string why) => Reply = JsonWriter.Write(new Members { ["error"] = why });

        static T Member<T>(object parent, string key)
        {
            var members = parent as Dictionary<string, object>;
            if (members != null && members.TryGetValue(key, out var value) && value is T)
                return (T)value;
            throw new FormatException($"'{key}' is missing or of the wrong type.");
        }

        static Point PointIn(object parent, string key)
        {
            var parts = Member<List<object>>(parent, key).OfType<double>().ToArray();
            if (parts.Length != 3) throw new FormatException($"'{key}' needs three numbers.");
            return new Point(parts[0], parts[1], parts[2]);
        }
    }
}
