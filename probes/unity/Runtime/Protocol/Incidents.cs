using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace Playprobe
{
    /// <summary>What goes with the next frame. Any thread may add to it.</summary>
    public sealed class Incidents
    {
        const int MostInAFrame = 1000;

        static readonly Regex Numbers = new Regex(@"\d+");
        static readonly Regex TopFunction = new Regex(@"[\w.:+<>`]+(?= ?\()");

        readonly List<Members> gathered = new List<Members>();

        public void Exception(string message, string stack) => Fault("exception", message, stack);

        public void Error(string message, string stack) => Fault("console_error", message, stack);

        public void Effect(string what) =>
            Add(new Members { ["type"] = "effect", ["what"] = what });

        public void Note(string text) => Add(new Members { ["type"] = "note", ["message"] = text });

        internal void Caught(Exception error) =>
            Exception($"{error.GetType().Name}: {error.Message}", error.StackTrace);

        internal Members[] Take()
        {
            lock (gathered)
            {
                var all = gathered.ToArray();
                gathered.Clear();
                return all;
            }
        }

        void Fault(string kind, string message, string stack) => Add(new Members
        {
            ["type"] = "fault",
            ["kind"] = kind,
            ["key"] = Numbers.Replace($"{message} in {TopFunction.Match(stack ?? "")}", "#"),
            ["message"] = message,
            ["detail"] = stack,
        });

        void Add(Members incident)
        {
            lock (gathered)
            {
                if (gathered.Count < MostInAFrame) gathered.Add(incident);
            }
        }
    }
}
