using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text.RegularExpressions;

namespace Playprobe
{
    /// <summary>
    /// Reads JSON as dictionaries, lists, strings, doubles and bools, since Unity's own reader
    /// takes fixed classes only. Throws FormatException.
    /// </summary>
    sealed class JsonReader
    {
        const int Deepest = 32;

        static readonly Regex Token = new Regex(
            @"\G\s*(""(?>[^""\\]+|\\[""\\/bfnrt]|\\u[0-9a-fA-F]{4})*""|[\w.+-]+|[{}\[\]:,])\s*");

        readonly string text;
        int at;

        JsonReader(string text)
        {
            this.text = text;
        }

        public static object Read(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.Value(0);
            if (reader.at < text.Length) throw reader.Unexpected();
            return value;
        }

        object Value(int depth)
        {
            if (depth > Deepest) throw new FormatException("It is nested too deeply.");
            var token = Next();
            switch (token)
            {
                case "null": return null;
                case "true": return true;
                case "false": return false;
                case "[":
                    var items = new List<object>();
                    Until("]", () => items.Add(Value(depth + 1)));
                    return items;
                case "{":
                    var members = new Dictionary<string, object>();
                    Until("}", () =>
                    {
                        if (!(Value(depth + 1) is string key) || !Skip(":")) throw Unexpected();
                        members[key] = Value(depth + 1);
                    });
                    return members;
            }
            if (token[0] == '"') return Regex.Unescape(token.Substring(1, token.Length - 2));
            if (double.TryParse(token, NumberStyles.Float, CultureInfo.InvariantCulture, out var n))
                return n;
            throw Unexpected();
        }

        void Until(string end, Action readOne)
        {
            if (Skip(end)) return;
            do readOne();
            while (Skip(","));
            if (!Skip(end)) throw Unexpected();
        }

        string Next()
        {
            var match = Token.Match(text, at);
            if (!match.Success) throw Unexpected();
            at += match.Length;
            return match.Groups[1].Value;
        }

        bool Skip(string token)
        {
            var before = at;
            if (Next() == token) return true;
            at = before;
            return false;
        }

        FormatException Unexpected() => new FormatException($"It is no JSON near column {at}.");
    }
}
