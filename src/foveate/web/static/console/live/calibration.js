// The guided scanner calibration: five directions, twelve measurements each.

import { card, h, hint, notice, part, row } from "../dom.js";
import { commandButton } from "../session.js";

function task(status, counts, manifest) {
  const { done, measuring } = status;
  if (done) {
    return [
      h("p.prompt", { role: "status" }, "All directions are measured."),
      h("p", "The measurements are listed in ", h("code", manifest)),
      row(
        commandButton("Finish", "stop", { key: "s", style: "primary" }),
        commandButton("Redo the last direction", "redo", { key: "r" }),
      ),
    ];
  }
  return [
    status.problem && notice("bad", status.problem.message),
    hint(`Direction ${status.n_directions_done + 1} of ${counts.n_directions}`),
    h("p.prompt", { role: "status" }, status.instruction),
    h("progress", { max: counts.n_measurements, value: status.n_measured }),
    hint(`${status.n_measured} of ${counts.n_measurements} measurements`),
    row(
      commandButton("Measure", "measure", { key: " ", style: "primary", disabled: measuring }),
      commandButton("Redo", "redo", { key: "r" }),
      commandButton("Stop", "stop", { key: "s" }),
    ),
  ];
}

export function calibrationPage(first) {
  const asked = part(".task", task);
  return {
    content: [h("h1", `Scanner calibration: ${first.subject}`), card(null, asked)],
    update: ({ sitting }) => asked.update(sitting.status, sitting.counts, sitting.manifest),
  };
}
