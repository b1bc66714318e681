using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Playprobe
{
    /// <summary>A JSON object. Members that are null are left out.</summary>
    sealed class Members : Dictionary<string, object> { }

    static class JsonWriter
    {
        static readonly Regex NeedsEscape = new Regex(@"[""\\\x00-\x1f]");

        public static string Write(object value)
        {
            if (value == null) return "null";
            if (value is bool flag) return flag ? "true" : "false";
            if (value is int || value is long)
                return Convert.ToString(value, CultureInfo.InvariantCulture);
            if (value is float || value is double) return Number(Convert.ToDouble(value));
            if (value is Point point) return Write(new[] { point.X, point.Y, point.Z });
            if (value is string text)
                return '"' + NeedsEscape.Replace(text, m => $"\\u{(int)m.Value[0]:x4}") + '"';
            if (value is IDictionary members)
            {
                var keys = members.Keys.Cast<string>().Where(key => members[key] != null);
                var pairs = keys.Select(key => Write(key) + ":" + Write(members[key]));
                return "{" + string.Join(",", pairs) + "}";
            }
            if (value is IEnumerable items)
                return "[" + string.Join(",", items.Cast<object>().Select(Write)) + "]";
            return Write(value.ToString());
        }

        static string Number(double number)
        {
            var text = number.ToString("R", CultureInfo.InvariantCulture);
            return double.IsNaN(number) || double.IsInfinity(number) ? Write(text) : text;
        }
    }
}
