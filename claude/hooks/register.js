// Only passes messages: what the command does is decided by `switcher slash`.

import { registerGate, startGate } from "./gate.js";

// `switcher setup claude` writes the full path here.
const PROGRAM = ["switcher"];

async function ask($, words) {
  // The longest that the client allows, as a popup may stay open.
  const done = await $.process.run([...PROGRAM, "slash", ...words], { timeoutMs: 600000 });
  if (done.exitCode) throw new Error(done.stderr.trim());
  return JSON.parse(done.stdout);
}

async function serve($, name, words) {
  try {
    const answer = await ask($, ["--name", name, "--session", await $.session.id(), "--", words]);
    for (const line of answer.say) $.ui.log(line);
    if (answer.run) await $.command.run(answer.run);
  } catch (error) {
    $.ui.log(`${error.message} (Is Switcher installed? Run \`switcher doctor\` in a shell.)`);
  }
}

export function register(on) {
  let name;
  on("session.start", async ($, event, next) => {
    const taken = (await $.command.list()).filter((one) => one.plugin !== "switcher").map((one) => one.name);
    const fallback = { say: [], command: { name: "switcher", description: "Switcher", immediate: true } };
    const answer = await ask($, ["--taken", taken.join(" ")]).catch(() => fallback);
    name = (await $.command.register(answer.command)).command;
    for (const line of answer.say) $.ui.log(line);
    if (answer.gate && event.isInteractive) startGate($, answer.gate);
    return next(event);
  });
  registerGate(on);
  on("command.run", ($, event, next) => {
    if (event.command !== name) return next(event);
    // From a timer, because a hook may not run another command.
    $.clock.after(0, () => serve($, name, event.args));
    return {};
  });
}
