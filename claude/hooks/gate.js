// The task gate's hands. What happens to a prompt is decided by `python -m switcher.gate`.

const NOT_SENT = "The held prompt was not sent. `switcher gate` prints it.";

let gate; // Its command and files, as `switcher slash` gave them.
let off; // The folder and the settings with which it was last found to be off.
let held; // The offer for the prompt that this client holds. Whoever clears this has the one delivery.
let hasBlocked = false;
let lastComplaint;

async function ask($, request) {
  const done = await $.process.run(gate.command, { stdin: JSON.stringify(request), timeoutMs: 330000 });
  if (done.exitCode) throw new Error(done.stderr.trim().split("\n").at(-1));
  return JSON.parse(done.stdout);
}

function show($, offer) {
  held = offer;
  $.ui.invalidate("ui.render");
}

function release($) {
  const offer = held;
  if (offer) show($, undefined);
  return offer;
}

async function judge($, event) {
  const scope = await $.fs.read(gate.file).catch(() => undefined);
  if (scope === undefined) return {};
  const folder = await $.session.root();
  if (off?.scope === scope && off.folder === folder) return {};
  const session = await $.session.id();
  const transcript = (await $.session.info()).transcriptPath;
  const notice = $.clock.after(500, () => $.ui.status("checking whether this is a new task…"));
  try {
    const reply = await ask($, { do: "judge", event, session, transcript, folder, after_block: hasBlocked });
    if (reply.off) off = { scope, folder };
    return reply;
  } finally {
    notice.cancel();
    $.ui.status(undefined);
  }
}

async function onPrompt($, event, next) {
  if (!gate) return next(event);
  const cancelled = ["composer", "bridge"].includes(event.origin?.kind) && release($);
  const reply = await judge($, event).catch((error) => ({ say: [`The gate failed: ${error.message}`] }));
  if (cancelled && !reply.resent) $.ui.log(NOT_SENT);
  for (const line of reply.say ?? []) if (line !== lastComplaint) $.ui.log((lastComplaint = line));
  if (!reply.drop || next.signal.aborted) return next(event);
  hasBlocked = true;
  const draft = (await $.prompt.read()).text;
  // The client now puts the prompt back in the box, where a digit or /clear would be appended to it.
  $.clock.after(0, async () => {
    const typed = draft ? event.text : (await $.prompt.read()).text;
    if (!draft) await $.prompt.fill({ text: "" });
    show($, { ...reply.offer, typed, until: (await $.clock.now()) + reply.offer.seconds * 1000 });
  });
  return { drop: reply.drop };
}

async function act($, request) {
  const reply = await ask($, request);
  for (const line of reply.say ?? []) $.ui.log(line);
  if (reply.run) await $.command.run(reply.run);
  if (reply.text !== undefined) {
    const entered = await $.prompt.submit({ text: reply.text, asUser: true, consent: "Chose where to send it" });
    if (entered.drop) throw new Error(entered.drop);
    await ask($, { do: "sent", key: reply.key });
  }
  return !reply.failed;
}

async function follow($, offer, way) {
  const { key, earlier } = offer;
  try {
    if (way === "edit") {
      await $.prompt.fill({ text: offer.typed, mode: "insert" });
    } else if (way === "window" || way === "earlier") {
      if (!(await act($, { do: way, key, earlier, folder: await $.session.root() }))) show($, held ?? offer);
    } else {
      if (way === "fresh") {
        if (!(await act($, { do: "check", key }))) return;
        await $.command.run({ command: "clear" });
      }
      await act($, { do: "take", key });
    }
  } catch (error) {
    $.ui.log(`${NOT_SENT} (${error.message})`);
  }
}

// Withdraws an offer that has lapsed, and picks up a prompt that another client has sent here.
async function watch($) {
  let isUsed = false;
  try {
    const session = await $.session.id();
    const now = await $.clock.now();
    if (held && (held.session !== session || held.until < now) && release($)) $.ui.log(NOT_SENT);
    isUsed = await $.fs.exists(gate.file);
    if (isUsed && (await $.fs.exists(`${gate.inbox}/${session}`))) await act($, { do: "collect", session });
  } catch (error) {
    const line = `${NOT_SENT} (${error.message})`;
    if (line !== lastComplaint) $.ui.log((lastComplaint = line));
  }
  $.clock.after(isUsed ? 1000 : 5000, () => watch($));
}

export function startGate($, given) {
  if (!gate) $.clock.after(0, () => watch($));
  gate = given;
  off = given.off;
}

export function registerGate(on) {
  on("prompt.submit", ($, event, next) => onPrompt($, event, next));
  on("command.run", { command: "clear" }, async ($, event, next) => {
    const offer = release($);
    const result = await next(event);
    // From a timer, because a prompt waits for the command to end.
    if (offer) $.clock.after(0, () => follow($, offer, "cleared"));
    return result;
  });
  on("ui.render", { component: "AbovePrompt" }, ($, event, next) => {
    if (!held || event.props.hasSurvey) return next(event);
    const { Box, Button, Text } = $.ui.resolve(event);
    const buttons = held.choices.map(({ hotkey, way, label }) =>
      h(Button, { key: way, hotkey, label, plain: true, onPress: () => held && follow($, release($), way) }),
    );
    return h(
      Box,
      { flexDirection: "column" },
      h(Text, { bold: true, wrap: "truncate-end" }, held.heading),
      h(Box, { columnGap: 3, flexWrap: "wrap" }, ...buttons),
    );
  });
}
