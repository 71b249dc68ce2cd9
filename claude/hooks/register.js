// Only passes messages: `switcher slash` decides what the command does, and `switcher.gate` what becomes of
// a prompt. It is one file, because older clients refuse a module that hands `$` to another.

// `switcher setup claude` writes the full path here.
const PROGRAM = ["switcher"];
const NOT_SENT = "The held prompt was not sent. `switcher gate` prints it.";

async function ask($, command, request) {
  // The longest that the client allows, as a popup may stay open.
  const done = await $.process.run(command, { stdin: JSON.stringify(request ?? {}), timeoutMs: 600000 });
  if (done.exitCode) throw new Error(done.stderr.trim().split("\n").at(-1));
  return JSON.parse(done.stdout);
}

async function obey($, answer) {
  for (const line of answer.say ?? []) $.ui.log(line);
  if (answer.run) await $.command.run(answer.run);
}

// The /switcher command

async function serve($, name, words) {
  try {
    const session = await $.session.id();
    await obey($, await ask($, [...PROGRAM, "slash", "--name", name, "--session", session, "--", words]));
  } catch (error) {
    $.ui.log(`${error.message} (Is Switcher installed? Run \`switcher doctor\` in a shell.)`);
  }
}

// The task gate

let gate; // Its command and its files, and under `off` the folder and settings that it is known to be off for.
let held; // The offer for the prompt that this client holds. Whoever releases it has the one delivery.
let hasBlocked = false;
let lastComplaint;

function complain($, line) {
  if (line !== lastComplaint) $.ui.log(line);
  lastComplaint = line;
}

function hold($, offer) {
  held = offer;
  $.ui.invalidate("ui.render");
}

function release($) {
  const offer = held;
  if (offer) hold($, undefined);
  return offer;
}

async function judge($, event) {
  const scope = await $.fs.read(gate.file).catch(() => undefined);
  if (scope === undefined) return {};
  const folder = await $.session.root();
  if (gate.off?.scope === scope && gate.off.folder === folder) return {};
  const request = { do: "judge", event, folder, session: await $.session.id(), after_block: hasBlocked };
  const notice = $.clock.after(500, () => $.ui.status("checking whether this is a new task…"));
  try {
    const answer = await ask($, gate.command, request);
    if (answer.off) gate.off = { scope, folder };
    return answer;
  } finally {
    notice.cancel();
    $.ui.status(undefined);
  }
}

async function guard($, event, next) {
  const cancelled = ["composer", "bridge"].includes(event.origin?.kind) && release($);
  const answer = await judge($, event).catch((error) => ({ say: [`The gate failed: ${error.message}`] }));
  if (cancelled && !answer.resent) $.ui.log(NOT_SENT);
  if (next.signal.aborted) return next(event);
  for (const line of answer.say ?? []) complain($, line);
  if (!answer.drop) return next(event);
  const draft = (await $.prompt.read()).text;
  const until = (await $.clock.now()) + answer.offer.seconds * 1000;
  const offer = { ...answer.offer, typed: event.text, until };
  hasBlocked = true;
  hold($, offer);
  // The client now puts the prompt back in the box, where a digit or /clear would be appended to it.
  $.clock.after(0, async () => {
    if (!draft) offer.typed = (await $.prompt.read()).text || event.text;
    await $.prompt.fill({ text: draft });
  });
  return { drop: answer.drop };
}

async function move($, request) {
  const answer = await ask($, gate.command, request);
  await obey($, answer);
  if (answer.text !== undefined) {
    const entered = await $.prompt.submit({ text: answer.text, asUser: true });
    if (entered?.drop) throw new Error(entered.drop);
    await ask($, gate.command, { do: "sent", key: answer.key });
  }
  return !answer.failed;
}

async function follow($, offer, way) {
  const { key, earlier } = offer;
  try {
    if (way === "edit") {
      await $.prompt.fill({ text: offer.typed, mode: "insert" });
    } else if (way === "keep") {
      await move($, { do: "take", key });
    } else if (way === "fresh") {
      if (!(await move($, { do: "check", key }))) return;
      await $.command.run({ command: "clear" });
      await move($, { do: "take", key });
    } else if (!(await move($, { do: way, key, earlier, folder: await $.session.root() }))) {
      hold($, held ?? offer);
    }
  } catch (error) {
    $.ui.log(`${NOT_SENT} (${error.message})`);
  }
}

// Withdraws an offer that has lapsed, and picks up a prompt that another client has forwarded.
async function watch($) {
  let isInUse = false;
  try {
    const [now, session] = [await $.clock.now(), await $.session.id()];
    if (held && (held.session !== session || held.until < now) && release($)) $.ui.log(NOT_SENT);
    isInUse = await $.fs.exists(gate.file);
    if (isInUse && (await $.fs.exists(`${gate.inbox}/${session}`))) await move($, { do: "collect", session });
  } catch (error) {
    complain($, `${NOT_SENT} (${error.message})`);
  }
  $.clock.after(isInUse ? 1000 : 5000, () => watch($));
}

export function register(on) {
  let name;
  on("session.start", async ($, event, next) => {
    const taken = (await $.command.list()).filter((one) => one.plugin !== "switcher").map((one) => one.name);
    const fallback = { command: { name: "switcher", description: "Switcher", immediate: true } };
    const answer = await ask($, [...PROGRAM, "slash", "--taken", taken.join(" ")]).catch(() => fallback);
    name = (await $.command.register(answer.command)).command;
    await obey($, answer);
    if (answer.gate && event.isInteractive) {
      if (!gate) $.clock.after(0, () => watch($));
      gate = answer.gate;
    }
    return next(event);
  });
  // From timers, because a hook may not run another command, nor submit a prompt.
  on("command.run", async ($, event, next) => {
    if (event.command === name) {
      $.clock.after(0, () => serve($, name, event.args));
      return {};
    }
    const offer = event.command === "clear" && release($);
    const result = await next(event);
    if (offer) $.clock.after(0, () => follow($, offer, "keep"));
    return result;
  });
  on("prompt.submit", ($, event, next) => (gate ? guard($, event, next) : next(event)));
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
