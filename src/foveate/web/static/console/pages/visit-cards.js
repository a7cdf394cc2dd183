// Acuity-card scores, typed in beside ours.

import { put, remove } from "../api.js";
import { ask, button, field, input, numberIn, numberInput, select } from "../controls.js";
import { card, h } from "../dom.js";
import { EYES } from "../words.js";

const OUTCOMES = {
  measured: "A threshold was found",
  at_least: "Saw the finest card",
  below_range: "No response to the coarsest card",
  untestable: "Untestable",
};
const hasNumber = (outcome) => ["measured", "at_least"].includes(outcome);

function enter(eye, score, editor) {
  const path = `${editor.path}/cards/${eye}`;
  const finest = field(
    "Finest card seen, in cycles/degree",
    numberInput("cpd", score?.cpd, { autofocus: true }),
    "Not cycles/cm: use the cards' table for your distance.",
  );
  const outcome = select(
    "outcome",
    { ...OUTCOMES, ...(score && { "": "Remove this score" }) },
    score?.outcome,
  );
  outcome.onchange = () => (finest.hidden = !hasNumber(outcome.value));
  outcome.onchange();
  const fields = [
    field("Outcome", outcome),
    finest,
    field("Card set (optional)", input("card_set", score?.card_set)),
    field("Tester (optional)", input("tester", score?.tester)),
  ];
  ask(`Card score: ${EYES[eye].toLowerCase()}`, fields, "Save", async (values) => {
    const cpd = hasNumber(values.outcome) ? numberIn(values.cpd, "The score") : null;
    await (values.outcome ? put(path, { ...values, cpd }) : remove(path));
    await editor.refresh();
  });
}

/** In a study, only its eyes, in its order. */
export function cardScores(scores, studyEyes, editor) {
  const line = (eye) => {
    const score = scores.find((each) => each.eye === eye);
    const edit = button(score ? "Correct" : "Add", () => enter(eye, score, editor), {
      style: "quiet",
    });
    edit.ariaLabel = `${edit.textContent} the card score: ${EYES[eye].toLowerCase()}`;
    return h("tr", h("th", EYES[eye]), h("td", score?.text), h("td", edit));
  };
  return card(
    "Acuity cards",
    h("table", (studyEyes.length ? studyEyes : Object.keys(EYES)).map(line)),
  );
}
