// Names a visit's child, before or after the tests.

import { post } from "../api.js";
import { ask, button } from "../controls.js";
import { card, facts, h, hint, row } from "../dom.js";
import { childPath, dayOf } from "../words.js";
import { childDetails, childFields, childSearch } from "./child-form.js";

/** A child made up for practice is kept apart from the real ones. */
function nameNew(simulated, editor) {
  ask("Name the child", childFields(), "Save", async (values) => {
    const child = await post(`children?simulated=${simulated}`, childDetails(values));
    await editor.change({ child_id: child.id });
  });
}

async function chooseKnown(editor) {
  const radio = (child) =>
    h(
      "label.check",
      h("input", { type: "radio", name: "child_id", value: child.id, required: true }),
      child.id,
    );
  ask("Find the child", await childSearch(radio), "Use this child", async ({ child_id }) => {
    if (!child_id) throw new Error("Choose a child from the list.");
    await editor.change({ child_id });
  });
}

function confirmUnlinking(editor) {
  const text = h("p", "The visit and its tests are kept. You can then name the right child.");
  ask("Is this visit another child's?", text, "Remove the name", () =>
    editor.change({ child_id: null }),
  );
}

export function childCard(child, age_months, simulated, editor) {
  if (!child) {
    return card(
      "Child",
      hint("The verdict needs the child's age. Add it now, or after the tests."),
      row(
        button("New child", () => nameNew(simulated, editor), { key: "n" }),
        button("Seen before", () => chooseKnown(editor), { key: "f" }),
      ),
    );
  }
  const born = child.gestation_weeks ? `, at ${child.gestation_weeks} weeks` : "";
  return card(
    "Child",
    facts([
      ["Id", child.id],
      ["Born", dayOf(child.birth_date) + born],
      ["Age used", `${age_months.toFixed(1)} months`],
    ]),
    row(
      h("a", { href: `#/${childPath(child.id)}` }, "Details and visits"),
      button("Wrong child?", () => confirmUnlinking(editor), { style: "quiet" }),
    ),
  );
}
