using System.Collections.Generic;
using System.Linq;

namespace Playprobe
{
    /// <summary>Turns the views since one reset into frames, which hold only the changes.</summary>
    sealed class Frames
    {
        public const string Player = "player";

        Dictionary<string, string> sentEntities = new Dictionary<string, string>();
        string sentSolids;

        public Members Next(View view)
        {
            var player = new Members
            {
                ["position"] = view.Feet,
                ["facing"] = view.Facing,
                ["alive"] = view.Alive,
                ["ready"] = view.Ready,
                ["used"] = view.Used,
                ["properties"] = view.Properties,
            };
            return new Members
            {
                ["agents"] = new Members { [Player] = player },
                ["entities"] = Changes(view.Entities),
                ["solids"] = IfChanged(view.Solids),
            };
        }

        Members Changes(List<Entity> entities)
        {
            var changed = new List<Members>();
            var now = new Dictionary<string, string>();
            foreach (var entity in entities)
            {
                var members = new Members
                {
                    ["id"] = entity.Id,
                    ["kind"] = entity.Kind,
                    ["box"] = new[] { entity.Low, entity.High },
                    ["affordances"] = entity.Affordances,
                    ["properties"] = entity.Properties,
                };
                now[entity.Id] = JsonWriter.Write(members);
                sentEntities.TryGetValue(entity.Id, out var before);
                if (before != now[entity.Id]) changed.Add(members);
            }
            var gone = sentEntities.Keys.Where(id => !now.ContainsKey(id)).ToList();
            sentEntities = now;
            return new Members { ["set"] = changed, ["gone"] = gone };
        }

        List<Members> IfChanged(List<Solid> solids)
        {
            var all = solids.ConvertAll(
                s => new Members { ["centre"] = s.Centre, ["size"] = s.Size, ["axes"] = s.Axes });
            var before = sentSolids;
            sentSolids = JsonWriter.Write(all);
            return sentSolids == before ? null : all;
        }
    }
}
