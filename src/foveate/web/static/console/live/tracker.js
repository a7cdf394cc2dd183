// An acuity exam with a tracker: the gaze, its quality, the trials and the estimate.

import { card, h, hint, notice, part, row } from "../dom.js";
import { commandButton } from "../session.js";
import { EYES, clock } from "../words.js";
import { figure, heading, pauseButton, pauseNotice, stopButton } from "./common.js";
import { gazeMap } from "./gaze-map.js";
import { trialChart } from "./trial-chart.js";

const PHASES = {
  calibration: "Finding the eyes",
  attention: "Calling attention",
  trial: "Showing a grating",
  reward: "Reward",
  paused: "Paused",
  done: "Saving",
};
const GOOD_TRACK = 0.7;
const POOR_TRACK = 0.4;
const DISTANCE_TOLERANCE = 0.15;

function trackFigure({ valid_fraction: share }) {
  const [word, tone] =
    share >= GOOD_TRACK
      ? ["Good", "good"]
      : share >= POOR_TRACK
        ? ["Fair", "warn"]
        : ["Poor", "bad"];
  return figure("Tracking", `${word}, ${Math.round(100 * share)}%`, tone);
}

function distanceFigure({ distance_mm }, display) {
  const label = `Distance (set up at ${Math.round(display.distance_mm / 10)} cm)`;
  if (distance_mm === null) return figure(label, "Not measured");
  const text = `${Math.round(distance_mm / 10)} cm`;
  const off = distance_mm / display.distance_mm - 1;
  if (Math.abs(off) <= DISTANCE_TOLERANCE) return figure(label, text, "good");
  return figure(label, `${text}, too ${off < 0 ? "near" : "far"}`, "warn");
}

function estimateText({ logmar, interval_logmar }) {
  if (logmar === null) return "No estimate yet";
  const [low, high] = interval_logmar.map((end) => end.toFixed(2));
  return [h("strong", `${logmar.toFixed(2)} logMAR`), ` so far (95% interval ${low} to ${high})`];
}

function calibrationOffer(failed, practice) {
  if (!failed) return null;
  return notice(
    "warn",
    h(
      "span",
      h("strong", "The tracker cannot find where the child looks. "),
      "Check the seat, the light and the occluder.",
    ),
    commandButton("Try again", "retry", { key: "t" }),
    !practice && commandButton("Use the observer's keys", "use_keys", { key: "k" }),
  );
}

export function trackerPage(first) {
  const [problem, pause, map] = [pauseNotice(), pauseButton(), gazeMap(first.display)];
  const offer = part(".offer", calibrationOffer);
  const estimate = part("p.estimate", estimateText);
  const chart = part(".chart", trialChart);
  const figures = part(".figures", (phase, elapsed_s, n_trials, tracking) => [
    figure("Now", PHASES[phase]),
    figure("Time", clock(elapsed_s)),
    figure("Trials", n_trials),
    trackFigure(tracking),
    distanceFigure(tracking, first.display),
  ]);
  const hidden = hint("The study hides the trials and the estimate until the card scores are in.");
  const content = [
    heading(EYES[first.eye], first),
    problem,
    offer,
    figures,
    h(".halves", card("Gaze", map), card("Estimate", first.trials ? [estimate, chart] : hidden)),
    row(
      pause,
      commandButton("Call attention", "call_attention", { key: "a" }),
      commandButton("Redo the trial", "redo", { key: "r" }),
      stopButton(),
    ),
  ];
  function update({ sitting }) {
    const paused = sitting.phase === "paused" || Boolean(sitting.problem);
    problem.update(sitting.problem, paused);
    pause.update(paused);
    offer.update(sitting.calibration_failed, sitting.simulated);
    figures.update(sitting.phase, sitting.elapsed_s, sitting.n_trials, sitting.tracking);
    map.update(sitting);
    if (!sitting.trials) return;
    estimate.update(sitting.estimate);
    chart.update(sitting.trials, sitting.estimate);
  }
  return { content, update };
}
