using System;
using System.Collections;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Playprobe
{
    /// <summary>Offers a game on a loopback port, to one caller at a time.</summary>
    public sealed class Probe : IDisposable
    {
        const int LongestRequest = 1 << 20;
        const int MicrosecondsToPoll = 5000;
        const int MillisecondsToGreet = 10000;

        readonly IGame game;
        readonly TcpListener listener;
        TcpClient caller;

        public Probe(IGame game, int port)
        {
            this.game = game;
            listener = new TcpListener(IPAddress.Loopback, port);
            listener.Start();
        }

        /// <summary>
        /// An endless coroutine. It yields while nobody calls, and whenever the game does.
        /// Between requests it blocks, which keeps the game in lock-step, unless that is real-time.
        /// </summary>
        public IEnumerator Run()
        {
            while (true)
            {
                while (!IsReadable(listener.Server)) yield return null;
                using (caller = listener.AcceptTcpClient())
                {
                    caller.NoDelay = true;
                    foreach (var pause in Converse()) yield return pause;
                }
            }
        }

        public void Dispose()
        {
            caller?.Close();
            listener.Stop();
        }

        IEnumerable Converse()
        {
            var session = new Session(game);
            var stream = caller.GetStream();
            var reader = new StreamReader(stream, Encoding.UTF8);
            stream.ReadTimeout = MillisecondsToGreet;
            while (ReadLine(reader) is string line)
            {
                foreach (var pause in session.Answer(line)) yield return pause;
                // A web page can reach a loopback port, but cannot begin with a line of JSON.
                if (!WriteLine(stream, session.Reply) || !session.WasGreeted) yield break;
                stream.ReadTimeout = System.Threading.Timeout.Infinite;
                while (game.Traits.Realtime && !IsReadable(caller.Client)) yield return null;
            }
        }

        static bool IsReadable(Socket socket) =>
            socket.Poll(MicrosecondsToPoll, SelectMode.SelectRead);

        /// <summary>Null once the caller has gone, or has sent too much.</summary>
        static string ReadLine(TextReader reader)
        {
            var line = new StringBuilder();
            try
            {
                for (int next; line.Length < LongestRequest && (next = reader.Read()) >= 0;)
                {
                    if (next == '\n') return line.ToString();
                    line.Append((char)next);
                }
                return null;
            }
            catch (IOException)
            {
                return null;
            }
        }

        static bool WriteLine(Stream stream, string line)
        {
            try
            {
                var bytes = Encoding.UTF8.GetBytes(line + "\n");
                stream.Write(bytes, 0, bytes.Length);
                return true;
            }
            catch (IOException)
            {
                return false;
            }
        }
    }
}
