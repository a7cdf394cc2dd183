// An acuity exam by a masked observer. The server sends no place, level or estimate.

import { card, h, hint, part, row } from "../dom.js";
import { commandButton } from "../session.js";
import { EYES, clock } from "../words.js";
import { heading, pauseButton, pauseNotice, stopButton } from "./common.js";

const PROMPTS = {
  attention: "Wait until the child looks at the toy.",
  trial: "Which way did the child look?",
  reward: "Recorded.",
  paused: "Paused.",
  done: "Saving.",
};

export const sideButtons = (between, disabled) => [
  commandButton("To my left", "left", { key: "ArrowLeft", style: "large", disabled }),
  between,
  commandButton("To my right", "right", { key: "ArrowRight", style: "large", disabled }),
];

function task(phase) {
  const disabled = phase !== "trial";
  const unsure = commandButton("Cannot tell", "unsure", {
    key: "ArrowDown",
    style: "large",
    disabled,
  });
  const show = { key: " ", style: "primary.large", disabled: phase !== "attention" };
  return [
    h("p.prompt", { role: "status" }, PROMPTS[phase]),
    row(commandButton("Show the stripes", "advance", show)),
    row(sideButtons(unsure, disabled)),
  ];
}

export function observerPage(first) {
  const [problem, pause, asked] = [pauseNotice(), pauseButton(), part(".task", task)];
  const progress = part("span.hint", (n, elapsed_s) => `Trials: ${n} · ${clock(elapsed_s)}`);
  const content = [
    heading(EYES[first.eye], first, progress),
    problem,
    card(null, asked),
    row(
      pause,
      commandButton("Call attention", "call_attention", { key: "a" }),
      commandButton("Redo the trial", "redo", { key: "r" }),
      commandButton("Undo my answer", "undo", { key: "u" }),
      stopButton(),
    ),
    hint(
      "Watch the child's eyes, never their screen. The place and level of the stripes, and the " +
        "estimate, are hidden so that they cannot sway you. The test ends by itself.",
    ),
  ];
  function update({ sitting }) {
    const paused = sitting.phase === "paused" || Boolean(sitting.problem);
    problem.update(sitting.problem, paused);
    pause.update(paused);
    asked.update(sitting.phase);
    progress.update(sitting.n_trials, sitting.elapsed_s);
  }
  return { content, update };
}
