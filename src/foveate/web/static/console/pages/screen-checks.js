// The set-up's two checks: that only its stripes give a patch away, and that nothing has changed.

import { post } from "../api.js";
import { button, checkbox, form } from "../controls.js";
import { card, fill, h, hint, notice, row } from "../dom.js";
import { greyMatches, showPattern } from "./screen-measures.js";

const PLACES = { left: "ArrowLeft", up: "ArrowUp", down: "ArrowDown", right: "ArrowRight" };
const BLANK_MS = 500; // so that the eye is not drawn by the patch's jump
const DAILY_STARTS = [165, 207];

export function farStep({ far, reach }, guide) {
  const body = h("div");
  const seed = Math.floor(Math.random() * 2 ** 31);
  const metres = (Math.ceil(far.distance_mm / 100) / 10).toFixed(1);

  async function judge(answers) {
    try {
      await post("screen/far-check", { seed, answers });
    } catch (error) {
      const choices = row(
        button("Start the set-up again", guide.restart, { style: "primary" }),
        button("Repeat this check", guide.refresh),
      );
      return void fill(body, notice("bad", error.message), choices);
    }
    await guide.next();
  }
  async function askFor(answers) {
    for (const control of body.querySelectorAll("button")) control.disabled = true;
    await showPattern("none");
    if (answers.length === far.n_showings) return judge(answers);
    await new Promise((resolve) => setTimeout(resolve, BLANK_MS));
    if (!body.isConnected) return;
    await showPattern("far", answers.length, seed);
    fill(
      body,
      hint(`Showing ${answers.length + 1} of ${far.n_showings}`),
      h("p.prompt", "Where is the patch? If you see nothing, guess."),
      row(
        Object.entries(PLACES).map(([place, key]) =>
          button(place[0].toUpperCase() + place.slice(1), () => askFor([...answers, place]), {
            key,
          }),
        ),
      ),
    );
  }
  fill(
    body,
    h(
      "p",
      "Stand ",
      h("strong", `at least ${metres} m`),
      " from the child's screen, where no one can see its finest stripes. A patch of them will appear to the left, to the right, above or below. On a good screen you cannot find it.",
    ),
    h("p", "Have someone press the arrow keys for you, or take a wireless keyboard."),
    row(button("Begin", () => askFor([]), { key: "Enter", style: "primary" })),
  );
  return [notice("info", reach.message), card("Can the patch be found without its stripes?", body)];
}

export function dailyStep({ questions, screen }, guide) {
  const body = h("div");
  async function finish(confirmed, matches) {
    await post("screen/daily-check", { confirmed, matches });
    await guide.next();
  }
  async function confirm(_, data) {
    const confirmed = data.getAll("confirmed");
    if (guide.draft.matches) return finish(confirmed, guide.draft.matches); // made a moment ago
    const start = DAILY_STARTS[Math.floor(Math.random() * DAILY_STARTS.length)];
    const restart = button("Set the screen up again", guide.restart, { style: "quiet" });
    fill(
      body,
      greyMatches([start], (matches) => finish(confirmed, matches), restart),
    );
    body.querySelector("[autofocus]").focus();
  }
  const boxes = Object.entries(questions).map(([value, text], n) =>
    checkbox("confirmed", text, { value, required: true, autofocus: n === 0 }),
  );
  const text = h(
    "p",
    `The picture was ${Math.round(screen.width_mm / 10)} cm wide at set-up, and the seat ` +
      `${Math.round(screen.distance_mm / 10)} cm away. Look in the computer's display settings, ` +
      "and tick each one that is true.",
  );
  fill(body, form([text, boxes], "Next", confirm));
  return card("Is the screen as it was?", body);
}
