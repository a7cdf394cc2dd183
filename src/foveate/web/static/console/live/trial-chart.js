// Each trial's level and response, over the band of the present estimate.

import { h, svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [480, 230, 46, 12];
const MIN_SLOTS = 24;
const TICK_LOGMAR = 0.5;
const MARKS = { hit: "seen", miss: "missed", watched: "watched" };

export function trialChart(trials, { logmar, interval_logmar }) {
  const levels = [0, 1.5, ...trials.map((trial) => trial.logmar ?? 0), ...(interval_logmar ?? [])];
  const [finest, coarsest] = [Math.min(...levels), Math.max(...levels)];
  const y = (level) => MARGIN + ((level - finest) / (coarsest - finest)) * (HEIGHT - 2 * MARGIN);
  const x = (n) => LEFT + ((n + 1) * (WIDTH - LEFT)) / (Math.max(trials.length, MIN_SLOTS) + 1);
  const rule = (kind, level) =>
    svg("line", { class: kind, x1: LEFT, x2: WIDTH, y1: y(level), y2: y(level) });
  const ticks = [];
  for (let level = 0; level <= coarsest; level += TICK_LOGMAR) {
    ticks.push(
      rule("grid", level),
      svg("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, level.toFixed(1)),
    );
  }
  const [top, bottom] = (interval_logmar ?? []).map(y);
  const mark = ({ logmar: level, response }, n) =>
    level !== null &&
    svg("circle", { class: MARKS[response] ?? "uncounted", cx: x(n), cy: y(level), r: 5 });
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The level of each trial" },
    logmar !== null &&
      svg("rect", { class: "band", x: LEFT, y: top, width: WIDTH - LEFT, height: bottom - top }),
    ticks,
    svg(
      "text",
      { transform: `translate(11 ${HEIGHT / 2}) rotate(-90)`, "text-anchor": "middle" },
      "logMAR (finer is up)",
    ),
    logmar !== null && rule("median", logmar),
    trials.map(mark),
  );
  const key = (kind, text) => h(`span.${kind}`, text);
  const timed = trials.some((trial) => trial.response === "watched"); // scored only at the end
  const keys = timed ? key("watched", "Shown") : [key("seen", "Looked"), key("missed", "Did not")];
  return [chart, h("p.legend", keys, key("uncounted", "Not counted"))];
}
