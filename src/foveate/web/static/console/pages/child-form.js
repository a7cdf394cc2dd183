// A child's details, and the search for one.

import { get } from "../api.js";
import { complain, field, input, numberIn, numberInput } from "../controls.js";
import { fill, h, hint, table } from "../dom.js";
import { badge, dayOf } from "../words.js";

export const childFields = (child = {}) => [
  field("Name (optional)", input("name", child.name)),
  field("Date of birth", input("birth_date", child.birth_date, { type: "date", required: true })),
  field("Weeks of gestation, if born early", numberInput("gestation_weeks", child.gestation_weeks)),
  field(
    "Id",
    input("id", child.id),
    !child.id && "Your clinic's own number. Leave it empty for a random one.",
  ),
];

export const childDetails = (values) => ({
  ...values,
  gestation_weeks: numberIn(values.gestation_weeks, "The weeks of gestation"),
});

/** A search box over a table. `control` makes each child's link or button. */
export async function childSearch(control) {
  const box = input("", "", { type: "search", autofocus: true });
  const results = h(".results");
  async function search() {
    const words = box.value;
    const { children, n_found } = await get(`children?${new URLSearchParams({ search: words })}`);
    if (words !== box.value) return;
    const cells = (child) => [
      control(child),
      [h("bdi", child.name), " ", child.simulated && badge("info", "Simulated")],
      dayOf(child.birth_date),
    ];
    fill(
      results,
      n_found ? table(["Id", "Name", "Born"], children.map(cells)) : hint("No child found."),
      n_found > children.length &&
        hint(`The first ${children.length} of ${n_found}. Type to find the others.`),
    );
  }
  box.oninput = () => search().catch(complain);
  await search();
  return [field("Search by name, id or year of birth", box), results];
}
