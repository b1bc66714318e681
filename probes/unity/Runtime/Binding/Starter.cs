using System;
using UnityEngine;

[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]

namespace Playprobe.Binding
{
    /// <summary>Starts the probe if PLAYPROBE_PORT is set.</summary>
    sealed class Starter : MonoBehaviour
    {
        Probe probe;
        UnityGame game;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        static void StartIfAsked()
        {
            if (!int.TryParse(Environment.GetEnvironmentVariable("PLAYPROBE_PORT"), out var port))
                return;
            var starter = new GameObject("Playprobe").AddComponent<Starter>();
            DontDestroyOnLoad(starter.gameObject);
            Application.runInBackground = true;
            starter.game = new UnityGame();
            starter.probe = new Probe(starter.game, port);
            starter.StartCoroutine(starter.probe.Run());
        }

        void OnDestroy()
        {
            probe?.Dispose();
            game?.Dispose();
        }
    }
}
