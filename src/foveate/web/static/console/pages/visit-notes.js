// A visit's conditions and the clinician's own findings. Each is saved as soon as it is changed.

import { checkbox, complain, field, input, select, toast } from "../controls.js";
import { card, h, hint } from "../dom.js";
import { capital, labelled } from "../words.js";

const SUGGESTIONS = {
  glasses: ["None", "Own glasses", "Trial frame", "Contact lenses"],
  drops: ["None", "Cyclopentolate", "Atropine", "Tropicamide"],
  occluder: ["Adhesive patch", "Occluding glasses", "Parent's hand", "None"],
  tester: [],
};
const DIAGNOSES = { "": "Not known", true: "Found a condition", false: "Found none" };

const save = (editor, changes) => editor.change(changes).then(() => toast("Saved."), complain);

function saving(control, editor, valueOf = (text) => text) {
  control.onchange = () => save(editor, { [control.name]: valueOf(control.value) });
  return control;
}

export function conditions(visit, options, editor) {
  const texts = Object.entries(SUGGESTIONS).map(([name, suggestions]) => {
    const box = saving(input(name, visit[name]), editor);
    box.setAttribute("list", `${name}-list`);
    const list = h(
      "datalist",
      { id: `${name}-list` },
      suggestions.map((value) => h("option", { value })),
    );
    return [field(capital(name), box), list];
  });
  const cooperation = select(
    "cooperation",
    { "": "Not recorded", ...labelled(options.cooperation) },
    visit.cooperation,
  );
  const day = input("day", visit.day, { type: "date" });
  // A date that is being typed passes through years that would be refused.
  day.onblur = () =>
    day.value && day.value !== visit.day && save(editor, { day: (visit.day = day.value) });
  return card(
    "Conditions",
    h(
      ".fields",
      texts,
      field("Cooperation", saving(cooperation, editor)),
      field("Date of the visit", day),
    ),
    field(
      "Notes",
      saving(h("textarea", { name: "notes", rows: 2, value: visit.notes ?? "" }), editor),
    ),
  );
}

export function findings(visit, options, editor) {
  const boxes = h(
    "div",
    Object.entries(options.signs).map(([value, label]) =>
      checkbox("signs", capital(label), { value, checked: visit.signs.includes(value) }),
    ),
  );
  boxes.onchange = () =>
    save(editor, { signs: [...boxes.querySelectorAll(":checked")].map((box) => box.value) });
  const diagnosis = select("diagnosis", DIAGNOSES, String(visit.diagnosis ?? ""));
  return card(
    "Your own findings",
    boxes,
    hint("Any of these refers the child."),
    field(
      "Full eye examination (for studies)",
      saving(diagnosis, editor, (text) => (text ? text === "true" : null)),
    ),
  );
}
