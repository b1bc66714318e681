using System;
using System.Collections;
using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.SceneManagement;

namespace Playprobe.Binding
{
    /// <summary>The first scene, played by walking the main camera and clicking.</summary>
    sealed class UnityGame : IGame, IDisposable
    {
        const string Experimental =
            "The Unity binding is experimental: its makers never ran it in Unity.";
        const int FramesInAStep = 5;

        readonly string firstScene = SceneManager.GetActiveScene().path;
        Incidents incidents;
        Walker walker;
        Scenery scenery;
        string used;

        public UnityGame()
        {
            Application.logMessageReceivedThreaded += Hear;
        }

        public Traits Traits { get; } = new Traits
        {
            Reach = 10,
            Latency = 1,
            Actions = new[] { "move", "turn", "press" },
        };

        public IEnumerator Reset(int seed, Incidents incidents)
        {
            this.incidents = incidents;
            incidents.Note(Experimental);
            used = null;
            scenery = new Scenery();
            walker = new Walker(Traits);
            // Game time then goes by frames, however long Playprobe thinks between them.
            Time.captureDeltaTime = (float)Traits.StepSeconds / FramesInAStep;
            Time.timeScale = 1;
            QualitySettings.vSyncCount = 0;
            UnityEngine.Random.InitState(seed);
            SceneManager.LoadScene(firstScene);
            // One frame loads the scene, and the next runs its Start methods.
            yield return null;
            yield return null;
            if (!walker.TakeCamera()) incidents.Note("The scene has no camera tagged MainCamera.");
        }

        public IEnumerator Step(Command command, Incidents incidents)
        {
            var towards = Vectors.ToUnity(command.Towards);
            var target = command.Type == "press" ? scenery.Find(command.Entity) : null;
            used = null;
            if (target != null && walker.CanClick(target))
            {
                used = command.Entity;
                Click(target.gameObject);
            }
            if (command.Type == "turn") walker.Face(towards);
            for (var frame = 0; frame < FramesInAStep; frame++)
            {
                walker.Walk(command.Type == "move" ? towards : walker.Feet);
                yield return null;
            }
        }

        public View Observe()
        {
            Physics.SyncTransforms();
            var view = scenery.Describe(walker);
            view.Feet = Vectors.ToPoint(walker.Feet);
            view.Facing = Vectors.ToPoint(walker.Facing);
            if (used != null) view.Used.Add(used);
            return view;
        }

        public void Dispose()
        {
            Application.logMessageReceivedThreaded -= Hear;
        }

        static void Click(GameObject target)
        {
            var pointer = new PointerEventData(EventSystem.current);
            ExecuteEvents.ExecuteHierarchy(target, pointer, ExecuteEvents.pointerEnterHandler);
            ExecuteEvents.ExecuteHierarchy(target, pointer, ExecuteEvents.pointerDownHandler);
            ExecuteEvents.ExecuteHierarchy(target, pointer, ExecuteEvents.pointerUpHandler);
            ExecuteEvents.ExecuteHierarchy(target, pointer, ExecuteEvents.pointerClickHandler);
            ExecuteEvents.ExecuteHierarchy(target, pointer, ExecuteEvents.pointerExitHandler);
        }

        void Hear(string message, string stack, LogType type)
        {
            if (type == LogType.Exception) incidents?.Exception(message, stack);
            if (type == LogType.Error || type == LogType.Assert) incidents?.Error(message, stack);
        }
    }
}
