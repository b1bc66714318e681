// Runs in a worker before its own script. It answers the page's polls once the worker is idle,
// runs its timers on the page's virtual clock, and passes on its errors.
// It is joined into one line, so that the script's lines keep their numbers.

(() => {
  const QUIET_TASKS = 3;
  const LEAST_DELAY_MS = 4;
  const LONGEST_LOAD_MS = 5000;
  const realTimeout = self.setTimeout.bind(self);
  const post = self.postMessage.bind(self);
  const tell = (word, ports) => post({ __playprobe: word }, ports);
  const [timers, loading, channel] = [new Map(), new Set(), new MessageChannel()];
  let [lastHandle, received] = [0, 0];
  let onReceipt = null;

  const wrap = (owner, name, around) => {
    const original = owner?.[name];
    if (!original) return;
    owner[name] = function (...args) {
      return around(() => original.apply(this, args), args, this);
    };
  };
  const track = (promise) => {
    const overdue = new Promise((resolve) => realTimeout(resolve, LONGEST_LOAD_MS));
    const end = Promise.race([promise.catch(() => {}), overdue]).then(() => loading.delete(end));
    loading.add(end);
    return promise.then((value) => value);
  };
  for (const [owner, ...names] of [
    [self, "fetch", "createImageBitmap"],
    [Response.prototype, "arrayBuffer", "blob", "json", "text"],
    [Blob.prototype, "arrayBuffer", "text"],
    [WebAssembly, "compile", "instantiate", "compileStreaming", "instantiateStreaming"],
  ]) {
    for (const name of names) wrap(owner, name, (call) => track(call()));
  }
  wrap(XMLHttpRequest.prototype, "send", (call, _args, request) => {
    call();
    if (request.readyState === XMLHttpRequest.DONE) return;
    track(new Promise((resolve) => request.addEventListener("loadend", resolve)));
  });

  const schedule = (repeats, run, delay, ...args) => {
    const wait = Math.max(Number(delay) || 0, repeats ? LEAST_DELAY_MS : 0);
    timers.set(++lastHandle, { run: () => run(...args), due: null, repeats, wait });
    return lastHandle;
  };
  self.setTimeout = (...args) => schedule(false, ...args);
  self.setInterval = (...args) => schedule(true, ...args);
  self.clearTimeout = self.clearInterval = (handle) => void timers.delete(handle);

  async function settle() {
    for (let quiet = 0; quiet < QUIET_TASKS; quiet++) {
      await new Promise((resolve) => {
        channel.port1.onmessage = resolve;
        channel.port2.postMessage(null);
      });
      if (loading.size) quiet = (await Promise.all(loading)) && -1;
    }
  }

  /** Those that have just been set count from `now`. */
  function nextTimer(now) {
    for (const timer of timers.values()) timer.due ??= now + timer.wait;
    return [...timers].sort((a, b) => a[1].due - b[1].due)[0] ?? [0, {}];
  }

  async function runUntil(time) {
    await settle();
    let [handle, timer] = nextTimer(time);
    while (timer.due <= time) {
      const now = timer.due + (timer.wait ? 0 : LEAST_DELAY_MS);
      if (timer.repeats) timer.due += timer.wait;
      else timers.delete(handle);
      try {
        timer.run();
      } catch (error) {
        reportError(error);
      }
      await settle();
      [handle, timer] = nextTimer(now);
    }
    tell({ due: timer.due });
  }

  const polls = new MessageChannel();
  polls.port1.onmessage = async ({ data }) => {
    while (received < data.sent) await new Promise((resolve) => (onReceipt = resolve));
    runUntil(data.now);
  };
  for (const type of ["message", "messageerror"]) {
    addEventListener(type, () => (received++, onReceipt?.()));
  }
  const spell = (value) => String(value?.stack ?? value);
  const threw = (error) => tell({ signal: "worker threw", text: spell(error) });
  addEventListener("error", (event) => threw(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => threw(event.reason));
  wrap(console, "error", (call, args) => {
    tell({ signal: "worker logged", text: args.map(spell).join(" ") });
    call();
  });
  wrap(self, "close", (call) => (tell({ isGone: true }), call()));
  tell({ port: polls.port2 }, [polls.port2]);
})();
